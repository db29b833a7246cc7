//! A spec, parsed and checked. Nothing here depends on an input.

mod chance;
mod constants;
mod data;
mod effects;
mod ending;
mod entry;
mod keys;
pub(crate) mod mistakes;
mod output;
mod picture;
mod play;
pub(crate) mod schema;
mod units;

pub(crate) use constants::reads;
pub(crate) use effects::Effect;
pub(crate) use output::{Figure, Output, Template};
pub(crate) use picture::{COLOURS, Ground, Layer, NUMBERED_COLOURS, SHAPES, Scenery};

use std::sync::Arc;

use statewave::puzzle::Params;
use statewave::text::Source;
use statewave::{Measure, Outcome};
use toml::de::DeTable;

use self::effects::Scope;
use self::ending::Question;
use self::entry::Section;
use crate::check::{Checker, Definition};
use crate::fault::{Fault, Result};
use crate::tree::{Binder, Expr};
use crate::types::Type;

#[derive(Debug)]
pub(crate) struct Spec {
    pub source: Source,
    /// The first constants, which are read from the input.
    pub input: Vec<Expr>,
    /// If there are cases, the next: the number of the case, and what is read for it.
    pub cases: Option<Cases>,
    /// The rest, from `[let]`.
    pub constants: Vec<Constant>,
    pub variables: Vec<Variable>,
    /// Theirs, which are the fields of a state as a record.
    pub names: Arc<[String]>,
    pub actions: Vec<Action>,
    /// With chance, one for each action, whose costs list the [odds](chance) of its moves.
    pub odds: Vec<Action>,
    /// Of these, only the parameters and the assignments count.
    pub symmetries: Vec<Action>,
    pub ending: Ending,
    pub output: Output,
    pub scenery: Scenery,
    /// How many expressions have a [memo](Expr::memo).
    pub memos: usize,
    /// Where a game has a `cost`, which means nothing there.
    pub ignored_cost: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Cases {
    pub count: Option<Expr>,
    /// The closing line.
    pub until: Option<String>,
    pub input: Vec<Expr>,
    pub at: usize,
}

#[derive(Debug)]
pub(crate) struct Constant {
    pub name: String,
    pub value: Expr,
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: String,
    /// What an array is indexed by. Its domain and start can use the index.
    pub index: Option<Binder>,
    pub domain: Expr,
    pub is_subset: bool,
    /// The most members that a subset may have.
    pub at_most: Option<Expr>,
    /// A collection of the values that it may start with.
    pub starts: Expr,
    /// 1 if more of it is never worse, and -1 if less is.
    pub better: Option<i64>,
}

#[derive(Debug)]
pub(crate) struct Action {
    pub name: String,
    pub at: usize,
    pub binders: Vec<Binder>,
    pub guard: Option<Expr>,
    pub effect: Effect,
    /// Its cost or, if the spec [is scored](Ending::is_scored), its gain, in whole [`units`].
    pub cost: Expr,
    pub say: Option<Expr>,
    /// Whether `cost` or `say` reads the next state, which is then a local name after the binders'.
    pub looks_ahead: bool,
}

impl Action {
    /// All the expressions that decide its moves.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let binders = self.binders.iter().flat_map(Binder::parts);
        binders.chain(&self.guard).chain(self.effect.exprs()).chain([&self.cost])
    }

    /// Its assignments, if they are all of its effect and nothing else reads the next state.
    pub fn plain(&self) -> Option<&[Write]> {
        match &self.effect {
            Effect::Assign(writes) if !self.looks_ahead => Some(writes),
            _ => None,
        }
    }

    /// The place of its effect.
    pub fn effect_at(&self) -> usize {
        self.effect.writes().first().map_or(self.cost.at, |write| write.at)
    }
}

#[derive(Debug)]
pub(crate) struct Write {
    pub variable: usize,
    /// The element of an array, if not all of the variable is written.
    pub index: Option<Expr>,
    pub value: Expr,
    pub at: usize,
}

/// `[goal]` or `[game]`.
#[derive(Debug, Default)]
pub(crate) struct Ending {
    /// The goal or, in a game, that the player to move has lost or that scoring is over.
    pub reached: Option<Expr>,
    pub won: Option<Expr>,
    pub always: Option<Expr>,
    pub heuristic: Option<Expr>,
    /// In a game, and only there, what having no move comes to.
    pub stuck: Option<Outcome>,
    /// Whether the greatest score is wanted, and not the least cost or a win.
    pub is_scored: bool,
    pub worth: Option<Expr>,
    /// In a game, whose turn it is, unless the players alternate.
    pub turn: Option<Expr>,
    /// Whether a cost, a gain or a worth is a decimal, and the places to which those count.
    pub has_decimals: bool,
    pub places: u32,
    pub measure: Measure,
    pub has_chance: bool,
    /// Whether no goal was stated, so that every state is one.
    pub is_open: bool,
}

impl Ending {
    /// Whether a solution is a path whose costs or gains add up, as all derivation assumes.
    pub fn is_plain_path(&self) -> bool {
        self.stuck.is_none() && !self.has_chance && self.measure == Measure::Total
    }
}

impl Spec {
    pub fn parse(source: &Source, params: &mut Params) -> Result<Self> {
        let document = DeTable::parse(source.text()).map_err(|error| {
            Fault::at(error.span().map_or(0, |span| span.start), error.message())
        })?;
        Self::check(source, document.get_ref(), params)
    }

    fn check(source: &Source, document: &DeTable<'_>, params: &mut Params) -> Result<Self> {
        let top = Section::new(source.text(), document, "a rules spec", 0);
        let mut checker = Checker::default();
        let (input, cases) = constants::input(&mut checker, &top, params)?;
        // `[let]` may speak of the state, whose types in turn depend on the constants.
        let state = top.named("state")?;
        for (index, entry) in state.iter().enumerate() {
            checker.define(&entry.name()?, Definition::Variable(index, Type::Unknown))?;
        }
        let read = input.len() + cases.as_ref().map_or(0, |cases| 1 + cases.input.len());
        let constants = constants::lets(&mut checker, &top, read, params)?;
        let (variables, types) = play::variables(&mut checker, &state)?;
        let actions = top.get("action").map(|entry| entry.table()).transpose()?;
        let actions = actions.map(|table| table.entries).unwrap_or_default();
        let question = Question::of(&top);
        let cost = actions.iter().find_map(|action| action.table().ok()?.get("cost"));
        let ignored_cost = top.get("game").and(cost).map(|cost| cost.at());
        let names: Arc<[String]> = variables.iter().map(|variable| variable.name.clone()).collect();
        let state = Type::Record(Arc::clone(&names), types.into());
        let effects = effects::named(&mut checker, &top, &variables)?;
        let scope = Scope { variables: &variables, effects: &effects };
        let actions =
            actions.iter().map(|entry| play::action(&mut checker, entry, scope, &state, question));
        let (mut actions, odds): (Vec<_>, Vec<_>) = actions.collect::<Result<_>>()?;
        let odds = odds.into_iter().flatten().collect();
        let symmetries = play::symmetries(&mut checker, &top, scope, &state)?;
        let mut ending = ending::ending(&mut checker, &top, question)?;
        units::convert(&mut checker, &mut actions, &mut ending)?;
        let output = output::templates(&mut checker, &top, &ending, &state)?;
        let scenery = picture::scenery(&mut checker, &top, &variables)?;
        let (source, memos) = (source.clone(), checker.memos);
        Ok(Self {
            source,
            input,
            cases,
            constants,
            variables,
            names,
            actions,
            odds,
            symmetries,
            ending,
            output,
            scenery,
            memos,
            ignored_cost,
        })
    }
}

fn optional(
    checker: &mut Checker,
    table: &Section<'_>,
    key: &str,
    ty: &Type,
) -> Result<Option<Expr>> {
    table.get(key).map(|entry| checker.typed(&entry.expression()?, ty)).transpose()
}

/// Refuses an expression that reads the state where there is none.
fn stateless(expr: Expr) -> Result<Expr> {
    if expr.needs.state {
        return Err(Fault::at(expr.at, "this cannot depend on the state"));
    }
    Ok(expr)
}
