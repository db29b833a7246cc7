//! Putting the filters of rules where the [guard tables](super::guards) can take them.
//!
//! A filter after a check must wait for it, or an error could go unseen. So the check becomes a rule
//! of its own, which passes just where it fails and gives up. That rule serves all that share the
//! check, and the tables seldom let it through.

use foldhash::{HashMap, HashSet};

use super::guards::{conjuncts, is_tabular};
use crate::compile::graph::{Graph, Node, Rule, Step};

/// The filters under which a check fails.
type Failure = Vec<Node>;

pub(super) fn set_apart(rules: Vec<Rule>, graph: &mut Graph) -> Vec<Rule> {
    let rules = Vec::from_iter(rules.into_iter().map(|rule| spread(rule, graph)));
    let failures = Vec::from_iter(rules.iter().map(|rule| failures(rule, graph)));
    let (mut users, mut done, mut ordered) =
        (HashMap::<_, u32>::default(), HashSet::default(), Vec::new());
    failures.iter().flatten().for_each(|failure| *users.entry(failure).or_default() += 1);
    for (mut rule, own) in rules.into_iter().zip(&failures) {
        let mut is_cheap = |failure: &Failure| {
            users[failure] > 1 || failure.iter().all(|&test| is_tabular(graph, test))
        };
        if own.iter().all(&mut is_cheap) {
            for failure in own.iter().filter(|&failure| done.insert(failure)) {
                let filters = failure.iter().copied().map(Step::Filter);
                ordered.push(filters.chain([Step::Require(Node::FALSE)]).collect());
            }
            let mut left = own.len();
            rule.retain(|step| {
                let is_apart = left > 0 && matches!(step, Step::Require(_));
                left -= usize::from(is_apart);
                !is_apart
            });
        }
        ordered.push(rule);
    }
    ordered
}

/// Makes a step of each side of a filter that is too wide for one table.
fn spread(rule: Rule, graph: &mut Graph) -> Rule {
    let steps = rule.into_iter().flat_map(|step| match step {
        Step::Filter(test) => conjuncts(graph, test).into_iter().map(Step::Filter).collect(),
        step => vec![step],
    });
    steps.collect()
}

/// Those of a rule's first checks that hold up a filter which the tables could take.
fn failures(rule: &Rule, graph: &mut Graph) -> Vec<Failure> {
    let (mut filters, mut checks, mut in_the_way) = (Vec::new(), Vec::new(), 0);
    for step in rule {
        match *step {
            Step::Filter(test) if !graph[test].has_loop => {
                filters.push(test);
                if in_the_way < checks.len() && is_tabular(graph, test) {
                    in_the_way = checks.len();
                }
            }
            Step::Require(test) if !graph[test].has_loop => checks.push((filters.len(), test)),
            _ => break,
        }
    }
    let failure = |&(before, test): &(usize, Node)| {
        let fails = graph.not(test);
        [&filters[..before], &conjuncts(graph, fails)].concat()
    };
    checks[..in_the_way].iter().map(failure).collect()
}
