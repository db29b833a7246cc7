//! Claims of symmetry, true and false, against the search that ignores them.

use fastrand::Rng;
use statewave::{Error, Problem, Report, Search, Solver};

use super::{model, seeds};

/// Pieces on a ring, and claims about them. Any part of the rules may single out a piece, a place
/// or a direction.
fn ring(rng: &mut Rng) -> (String, String) {
    let (size, pieces) = (2 * rng.u32(2..5), rng.u32(2..4));
    let mut either =
        |plain: &'static str, odd: &'static str| if rng.u8(..6) > 0 { plain } else { odd };
    let steps = either("[-1, 1, -2, 2]", "[-1, 1, 2]");
    let guard = either("true", "k > 0 or to != 1");
    let cost =
        [either("abs(d)", "2 + d"), either("0", "k"), either("0", "int(to == 1)")].join(" + ");
    let always = either("true", "at[1] != 1");
    let goal = either(
        "all(p in [0, n / 2, 1, n - 1] for p in at) and sum(int(p == 0) for p in at) == 1",
        "at[0] == 1",
    );
    let starts = either("start = 'k + 1'", "start_in = '{k + 1, n - 1}'");
    let rules = format!(
        "let.n = {size}
         state.at = {{ for = 'k in 0..<{pieces}', in = '0..<n', {starts} }}
         goal = {{ when = '{goal}', always = '{always}' }}
         [action.move]
         for = 'k in 0..<{pieces}, d in {steps}, to = (at[k] + d) % n if to not in at'
         if = '{guard}'
         do = 'at[k] = to'
         cost = '{cost}'"
    );
    let mut claims = [
        format!("[symmetry.alike]\nfor = 'k in 1..<{pieces}'\ndo = 'at[0] = at[k]; at[k] = at[0]'"),
        "[symmetry.mirror]\ndo = 'at = [(n - p) % n for p in at]'".to_owned(),
    ];
    rng.shuffle(&mut claims);
    (rules, claims[..rng.usize(1..=2)].join("\n"))
}

#[test]
fn a_claim_is_refused_or_keeps_the_optimum() {
    let (mut used, mut refused) = (0, 0);
    for seed in 0..seeds(150) {
        let (rules, claims) = ring(&mut Rng::with_seed(seed));
        let (spec, search) = (format!("{rules}\n{claims}"), Search::new().threads(1));
        let cost = |report: Report<_, _>| Ok(report.into_solution()?.map(|found| found.cost()));
        let blind = search.clone().derive(false).solve(&model(&rules, "").unwrap());
        let optimum = blind.and_then(cost).unwrap();
        let claimed = match model(&spec, "") {
            Ok(claimed) => claimed,
            Err(error) => {
                assert!(error.to_string().contains("the symmetry"), "{error} in\n{spec}");
                refused += 1;
                continue;
            }
        };
        used += u64::from(claimed.as_symmetry().is_some());
        use Solver::{AStar, Auto, Bidirectional, DepthFirst, IdaStar, Retrograde};
        for solver in [Auto, AStar, IdaStar, Bidirectional, Retrograde, DepthFirst] {
            match search.clone().solver(solver).state_limit(20_000).solve(&claimed).and_then(cost) {
                Err(Error::Unsupported(_) | Error::Stopped(_)) if solver != Auto => {}
                found => assert_eq!(found.unwrap(), optimum, "{solver} on\n{spec}"),
            }
        }
        assert_eq!(search.audit(&claimed, 100).unwrap().violation, None, "{spec}");
    }
    assert!(used * 5 > seeds(150) && refused * 5 > seeds(150), "{used} and {refused}");
}
