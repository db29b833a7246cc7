//! Decimals, chance and counts of goals, in every command's records.

use serde_json::json;

use crate::{Folder, engine};

const MASTS: &str = "2\n0 0\n0.3 0.4";
const BOARD: &str = "3 2 0\n2 1 2\n1 9";

#[test]
fn records_and_limits_give_decimal_costs_as_they_are() {
    let record = &engine("run rules/tour --adapter json", "2\n0 0\n0.75 0").json()[0];
    assert_eq!((&record["cost"], &record["move_costs"]), (&json!(1.5), &json!([0.75, 0.75])));
    assert_eq!(engine("run rules/tour --cost-limit 1", MASTS).answer().trim(), "1.00");
    let stopped = engine("run rules/tour --cost-limit 0 --adapter json", MASTS);
    assert_eq!((stopped.code, &stopped.json()[0]["lower_bound"]), (3, &json!(0.5)));
    let told = engine("test rules/tour --cost-limit 0", "").err;
    assert!(told.contains("lower bound 41.98"), "{told}");
    let shown = engine("show rules/tour", "2\n0 0\n0.75 0").answer();
    assert!(shown.contains("Cost 1.5 in 2 moves"), "{shown}");
}

#[test]
fn an_expectation_is_the_cost_of_a_record_and_has_one_solver() {
    let record = &engine("run rules/ladders --adapter json", BOARD).json()[0];
    assert_eq!((&record["cost"], &record["answer"]), (&json!(2.0), &json!("2.0000")));
    let rows =
        Folder::new().with("in", BOARD).engine("compare rules/ladders in --format json", "").json();
    let solved = Vec::from_iter(rows.iter().filter(|row| row["status"] == "solved"));
    assert_eq!((solved.len(), &solved[0]["solver"]), (1, &json!("value-iteration")));
    assert!(engine("show rules/ladders", BOARD).answer().contains("Expected cost 2"));
}

#[test]
fn goals_are_counted_apart_from_the_orders_of_moves() {
    let record = &engine("explore rules/queens --count --format json", "8").json()[0];
    let orders = (92 * 40_320).to_string();
    assert_eq!((&record["goals"], &record["shortest_solutions"]), (&json!(92), &json!(orders)));
    let record = &engine("explore rules/ladders --count --format json", BOARD).json()[0];
    assert_eq!((&record["goals"], record.get("shortest_solutions")), (&json!(1), None));
}
