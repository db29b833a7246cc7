//! A model keeps to the limits of the search that runs it, not to those of its preparation.

use std::time::Duration;

use statewave::puzzle::Params;
use statewave::{Cancel, Limit, Search, Status};

use crate::Case;

/// One move, whose guard sums so many terms.
fn slow(terms: u64, preparation: Search) -> Case {
    let spec = format!(
        "[state]\nx = {{ in = '1..=2', start = 1 }}\n[goal]\nwhen = 'x == 2'\n[action.go]\n\
         if = 'sum(i * x % 7 for i in 0..<{terms}) > 0'\ndo = 'x = 2'"
    );
    Case::with(&spec, "", Params::new(), preparation).unwrap()
}

fn limit(case: &Case, search: &Search) -> Option<Limit> {
    match search.solve(&case.model).unwrap().status {
        Status::Stopped(stopped) => Some(stopped.limit),
        status => (!matches!(status, Status::Solved(_))).then(|| panic!("{status:?}")),
    }
}

#[test]
fn a_slow_rule_stops_at_the_limit_of_its_search() {
    let search = Search::new().time_limit(Duration::from_millis(20));
    assert_eq!(limit(&slow(100_000_000_000, Search::new()), &search), Some(Limit::Time));
}

#[test]
fn a_limit_spoils_no_later_search() {
    let cancel = Cancel::new();
    let case = slow(20_000_000, Search::new().cancelled_by(&cancel).started());
    cancel.cancel();
    let hurried = Search::new().time_limit(Duration::from_millis(1));
    assert_eq!(limit(&case, &hurried), Some(Limit::Time));
    assert_eq!(limit(&case, &Search::new()), None);
}
