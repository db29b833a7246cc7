//! Rules that only set, clear and flip fixed bits, whose moves are worked out on ranks.

use statewave::{Law, Problem, Store};

use super::Case;

const HANOI: &str = include_str!("../../../specs/rules/hanoi.toml");

#[test]
fn moves_on_ranks_agree_with_the_rules_whether_or_not_a_state_is_its_rank() {
    for input in ["9 4", "16 3", "13 5"] {
        let Case { model, search, .. } = Case::new(HANOI, input).unwrap();
        let audit = search.derive(false).audit(&model, 2000).unwrap();
        assert!(audit.violation.is_none() && audit.laws.contains(&Law::RankMoves), "{audit:?}");
    }
}

#[test]
fn wide_layers_are_those_of_a_search_by_states() {
    let Case { model, search, .. } = Case::new(HANOI, "8 5").unwrap();
    let explore = |store| search.clone().store(store).explore(&model).unwrap().layers;
    let layers = explore(Store::Dense);
    assert!(model.as_rank_moves().is_some() && layers.iter().any(|&layer| layer > 1 << 15));
    assert_eq!(layers, explore(Store::Hashed));
}
