//! `[output]`.

use super::ending::missing_goal;
use super::entry::{Entry, Section};
use super::{Ending, keys, stateless};
use crate::check::Checker;
use crate::fault::{Fault, Result};
use crate::syntax::{self, Name, Snippet};
use crate::tree::{Expr, Kind, Needs};
use crate::types::Type;
use crate::value::{Math, Op, Value};
use statewave::Measure;

/// Something that a template can say about the solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Figure {
    Cost,
    Score,
    Moves,
    Path,
    OnBest,
    OnEvery,
    Goals,
    /// With chance, the expected cost or score, or the probability.
    Expectation,
    Ways,
    Value,
    States,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub found: Template,
    pub none: Template,
    pub unbounded: Template,
    pub state: Option<Expr>,
    pub summing: Option<Summing>,
    /// Whether a valid list of moves is right even if it is not optimal.
    pub accepts_any: bool,
    /// The absolute or relative error that is allowed in a decimal.
    pub tolerance: Option<f64>,
}

/// `last` or `total`: a function of the answers to the cases.
#[derive(Debug)]
pub(crate) struct Summing {
    pub text: Expr,
    pub replaces_answers: bool,
}

/// A template of `[output]`. Its first local names are the figures.
#[derive(Debug)]
pub(crate) struct Template {
    pub text: Expr,
    pub figures: Vec<Figure>,
}

impl Template {
    /// Whether it names a figure. No other is computed.
    pub fn names(&self, wanted: Figure) -> bool {
        let mut figures = self.figures.iter().enumerate();
        figures.any(|(local, &figure)| figure == wanted && self.text.uses_local(local))
    }

    /// Whether it looks at the moves or the states of the solution.
    pub fn needs_path(&self) -> bool {
        self.text.needs.state || self.names(Figure::Moves) || self.names(Figure::Path)
    }

    /// Its fixed texts and its expressions, in order.
    pub fn parts(&self) -> &[Expr] {
        if let Kind::Apply(_, parts) = &self.text.kind { parts } else { &[] }
    }

    /// Whether it prints one integer, and nothing else.
    pub fn is_a_number(&self) -> bool {
        matches!(self.parts(), [Expr { ty: Type::Int, .. }])
    }

    /// The type of the answers that `last` and `total` see.
    pub fn answer_type(&self) -> Type {
        match self.parts() {
            [Expr { ty: ty @ (Type::Int | Type::Decimal), .. }] => ty.clone(),
            _ => Type::Text,
        }
    }

    /// If it prints the moves after nothing but fixed text and numbers: the place of that part, and
    /// any separator but a space.
    pub fn listing(&self) -> Option<(usize, Option<&Expr>)> {
        let is_moves = |expr: &Expr| match expr.kind {
            Kind::Local(local) => self.figures[local] == Figure::Moves,
            _ => false,
        };
        let is_fixed = |part: &Expr| part.needs == Needs::default();
        let is_number = |part: &Expr| {
            matches!(part.ty, Type::Int | Type::Decimal)
                || matches!(part.kind, Kind::Apply(Op::Math(Math::Fixed), _))
        };
        let place = self.parts().iter().position(|part| !is_fixed(part) && !is_number(part))?;
        match &self.parts()[place].kind {
            Kind::Apply(Op::Join, both) if is_moves(&both[0]) && is_fixed(&both[1]) => {
                Some((place, Some(&both[1])))
            }
            _ => is_moves(&self.parts()[place]).then_some((place, None)),
        }
    }
}

pub(super) fn templates(
    checker: &mut Checker,
    top: &Section<'_>,
    ending: &Ending,
    state: &Type,
) -> Result<Output> {
    let table = top.get("output").map(|entry| entry.table_of(keys::OUTPUT)).transpose()?;
    let table = table.unwrap_or_default();
    if !ending.is_scored || ending.stuck.is_some() {
        table.without(&["unbounded"], "goes with a `[goal]`, and a `gain` or a `worth`")?;
    }
    if top.get("cases").is_none() {
        table.without(&["last", "total"], "goes with `[cases]`")?;
    }
    let (default, names, lack) = figures(ending, state);
    let has_costs = !(ending.is_scored || ending.has_chance) && ending.stuck.is_none();
    checker.searched = has_costs.then(|| (state.clone(), ending.amount_type()));
    let mut template = |key, default, names: &[Named]| {
        checker.lacking = Some((FIGURES, if key == "found" { lack } else { "without a solution" }));
        let snippet = match table.get(key) {
            Some(entry) => entry.snippet()?,
            None => Snippet::standing_at(default, 0),
        };
        checker.locals = names.iter().map(|(name, _, ty)| ((*name).into(), ty.clone())).collect();
        let text = checker.check(&syntax::template(&snippet)?)?;
        checker.locals.clear();
        Ok::<_, Fault>(Template { text, figures: names.iter().map(|name| name.1).collect() })
    };
    let missing_goal = || missing_goal(top).filter(|_| ending.is_open).map_or(Ok(()), Err);
    if table.get("found").is_none() {
        missing_goal()?;
    }
    let mut found = template("found", default, &names)?;
    if found.text.needs.state || !(found.text.needs.input || found.names(Figure::States)) {
        missing_goal()?;
    }
    if ending.has_chance {
        found.text = stateless(found.text)?;
    }
    let mut pathless = |key, default| {
        let template = template(key, default, &names[..1])?;
        Ok::<_, Fault>(Template { text: stateless(template.text)?, ..template })
    };
    let (none, unbounded) = (pathless("none", "unsolvable")?, pathless("unbounded", "unbounded")?);
    (checker.searched, checker.lacking) = (None, None);
    checker.forget_functions();
    let state = table.get("state").map(|key| checker.check(&syntax::template(&key.snippet()?)?));
    let state = state.transpose()?;
    let summing = table.at_most_one("last", "total")?.map(|entry| summing(checker, &entry, &found));
    let accepts_any = table.get("accept").map_or(Ok(false), |entry| {
        let is_any = entry.choice(keys::ACCEPT, [false, true])?;
        if is_any && (ending.stuck.is_some() || found.listing().is_none()) {
            let message = "only moves can be judged valid, so `found` must print `${moves}` or \
                           `${join(moves, separator)}`, after nothing but numbers and fixed text";
            return Err(Fault::at(entry.at(), message));
        }
        Ok(is_any)
    })?;
    let summing = summing.transpose()?;
    let tolerance = table.get("tolerance").map(|entry| tolerance(checker, &entry)).transpose()?;
    Ok(Output { found, none, unbounded, state, summing, accepts_any, tolerance })
}

/// The names that some template sees.
const FIGURES: &[&str] = &[
    "cost",
    "score",
    "probability",
    "moves",
    "path",
    "goals",
    "on_best",
    "on_every",
    "ways",
    "value",
    "plies",
];

type Named = (&'static str, Figure, Type);

/// The default of `found`; what it sees, of which `none` sees the first; and why it sees no more.
fn figures(ending: &Ending, state: &Type) -> (&'static str, Vec<Named>, &'static str) {
    let (states, amount) = (state.clone().list(), ending.amount_type());
    let mut names = vec![("states", Figure::States, Type::Int)];
    if ending.is_open {
        return ("", names, "without a goal");
    }
    names.push(("goals", Figure::Goals, Type::Int));
    if ending.has_chance {
        let (default, name) = match ending.measure {
            Measure::Probability => ("${probability}", "probability"),
            _ if ending.is_scored => ("${score}", "score"),
            _ => ("${cost}", "cost"),
        };
        names.push((name, Figure::Expectation, amount));
        return (default, names, "in this answer about chance");
    }
    names.extend([
        ("moves", Figure::Moves, Type::Text.list()),
        ("path", Figure::Path, states.clone()),
    ]);
    if ending.is_scored {
        names.push(("score", Figure::Score, amount));
        return ("${score}", names, "here, where the answer is a score");
    }
    names.push(("cost", Figure::Cost, amount));
    if ending.stuck.is_some() {
        names.extend([("plies", Figure::Cost, Type::Int), ("value", Figure::Value, Type::Text)]);
        return ("${value}", names, "here, in a game that is won or lost");
    }
    if ending.measure == Measure::GreatestStep {
        return ("${cost}", names, "here, where a path counts as its greatest step");
    }
    names.extend([
        ("on_best", Figure::OnBest, states.clone()),
        ("on_every", Figure::OnEvery, states),
        ("ways", Figure::Ways, Type::Int),
    ]);
    ("${cost}", names, "here, where the answer is a least cost")
}

fn tolerance(checker: &mut Checker, entry: &Entry<'_>) -> Result<f64> {
    match checker.check(&entry.expression()?)?.kind {
        Kind::Literal(number) if number.is_number() && number >= Value::Int(0) => number.float(),
        _ => Err(Fault::at(entry.at(), "`tolerance` is a number that is not negative, as in 1e-6")),
    }
}

fn summing(checker: &mut Checker, entry: &Entry<'_>, found: &Template) -> Result<Summing> {
    let names = [Name { text: "answers".to_owned(), at: entry.at() }];
    let answer = found.answer_type();
    let text = checker.apart(&names, &[answer.list()], &syntax::template(&entry.snippet()?)?)?;
    Ok(Summing { text, replaces_answers: entry.key == "total" })
}

impl Output {
    /// If every answer is either one number or one fixed text, that text.
    pub fn none_beside_a_number(&self) -> Option<String> {
        let [Expr { kind: Kind::Literal(none), .. }] = self.none.parts() else { return None };
        (self.found.is_a_number() && !self.found.names(Figure::Ways)).then(|| none.to_string())
    }
}
