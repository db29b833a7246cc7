//! Compiling the rules for one input.

use std::ops::RangeInclusive;

use statewave::{Cost, Moves, Search};

use crate::fault::Result;
use crate::model::Move;
use crate::state::State;
use crate::world::World;

pub(crate) struct Formula;
pub(crate) struct Generator;

pub(crate) struct Program {
    pub moves: Generator,
    pub reached: Formula,
    pub won: Formula,
    pub heuristic: Formula,
    pub costs: RangeInclusive<Cost>,
}

impl Program {
    pub fn new(world: &World) -> Result<Self> {
        let cost = |action: &crate::spec::Action| {
            let is_constant = action.cost.needs == Default::default();
            is_constant.then(|| world.evaluator(&[]).value(&action.cost).ok()?.code()).flatten()
        };
        let costs = || world.spec.actions.iter().map(cost);
        let least = costs().map(|cost| cost.unwrap_or(0)).min().unwrap_or(1).max(0);
        let most = costs().map(|cost| cost.unwrap_or(i64::MAX)).max().unwrap_or(1).max(0);
        let costs = least as Cost..=most as Cost;
        Ok(Self { moves: Generator, reached: Formula, won: Formula, heuristic: Formula, costs })
    }
}

impl Formula {
    pub fn run(&self, _: &State, _: &Search) -> Option<i64> {
        None
    }
}

impl Generator {
    pub fn any(&self, _: &State, _: &Search) -> Option<bool> {
        None
    }

    pub fn generate(
        &self,
        _: &State,
        _: &Search,
        _: &mut impl Moves<State, Move>,
    ) -> Result<(), u64> {
        Err(0)
    }
}
