use statewave::Search;
use statewave::text::Source;
use statewave_rules::{Datum, Rules};

#[test]
fn a_program_loads_a_spec_and_reads_the_variables_along_its_solution() {
    let spec = concat!(env!("CARGO_MANIFEST_DIR"), "/../specs/rules/bridge-and-torch.toml");
    let (rules, search) = (Rules::open(spec).unwrap(), Search::new());
    let model = rules.model(&Source::new("people", "3  1 2 5"), &search).unwrap();
    let solution = search.solve(&model).unwrap().into_solution().unwrap().unwrap();
    let end = solution.states().last().unwrap();
    let across = Datum::Set([0, 1, 2].map(Datum::Int).into());
    assert_eq!(model.variables(end).unwrap(), [("across", across), ("torch", Datum::Bool(true))]);
    assert_eq!(model.variable(&solution.states()[2], "torch").unwrap(), Datum::Bool(false));
    assert!(model.variable(end, "toch").unwrap_err().to_string().contains("torch"));
    assert!(rules.model(&Source::new("people", "3  1 2"), &search).is_err());
}

#[test]
fn a_vector_of_three_is_no_list() {
    let spec = "state.at = { in = '(0, 0, 0)..=(1, 2, 3)', start = '(1, 2, 3)' }\ngoal.when = true";
    let model = crate::Case::new(spec, "").unwrap().model;
    let start = statewave::Problem::starts(&model).into_iter().next().unwrap();
    assert_eq!(model.variable(&start, "at").unwrap(), Datum::Triple(1, 2, 3));
}
