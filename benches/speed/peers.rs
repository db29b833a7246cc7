//! The models on other crates, as a careful user would write them: no allocation for a move.

use arrayvec::ArrayVec;
use petgraph::graph::{DiGraph, NodeIndex};
use stateright::Checker;

use crate::models::{Map, Model, Ranked};
use crate::tiles::{Board, Tiles};

#[inline(always)]
fn listed<M: Model, T>(
    model: &M,
    state: &M::State,
    item: impl Fn(u32, M::State) -> T,
) -> ArrayVec<T, 6> {
    let mut moves = ArrayVec::new();
    model.moves(state, |cost, next| moves.push(item(cost, next)));
    moves
}

pub mod pathfinding {
    use ::pathfinding::prelude::{astar, bfs, bfs_reach, dijkstra, idastar};

    use super::*;

    pub fn shortest<M: Model>(model: &M) -> u64 {
        let path = bfs(
            &model.start(),
            |state| listed(model, state, |_, next| next),
            |state| model.is_goal(state),
        );
        path.expect("there is a solution").len() as u64 - 1
    }

    pub fn cheapest<M: Model>(model: &M) -> u64 {
        let moves = |state: &_| listed(model, state, |cost, next| (next, cost));
        dijkstra(&model.start(), moves, |state| model.is_goal(state))
            .expect("there is a solution")
            .1
            .into()
    }

    pub fn states<M: Model>(model: &M) -> u64 {
        bfs_reach(model.start(), |state| listed(model, state, |_, next| next)).count() as u64
    }

    pub fn boards(model: &Tiles) -> u64 {
        bfs_reach(model.start(), |&board| model.slides(board)).count() as u64
    }

    pub fn informed(model: &Tiles, deepening: bool) -> u64 {
        let moves = |&board: &Board| model.slides(board).map(|next| (next, 1u8));
        let (estimate, is_goal) = (|at: &Board| at.distance, |at: &Board| at.distance == 0);
        let found = match deepening {
            true => idastar(&model.start(), moves, estimate, is_goal),
            false => astar(&model.start(), moves, estimate, is_goal),
        };
        found.expect("there is a solution").1.into()
    }
}

/// petgraph searches explicit graphs, so building one is part of its work.
pub fn petgraph<const WEIGHTED: bool>(map: &Map<WEIGHTED>) -> u64 {
    let mut graph = DiGraph::<(), u32>::with_capacity(map.bound() as usize, 0);
    (0..map.bound()).for_each(|_| _ = graph.add_node(()));
    for cell in map.start()..=map.goal {
        map.moves(&cell, |cost, next| _ = graph.add_edge(cell.into(), next.into(), cost));
    }
    let is_goal = |node: NodeIndex| node == map.goal.into();
    let found =
        petgraph::algo::astar(&graph, map.start().into(), is_goal, |edge| *edge.weight(), |_| 0);
    found.expect("there is a solution").0.into()
}

struct Checked<M>(M);

impl<M: Model> stateright::Model for Checked<M> {
    type State = M::State;
    type Action = M::State;

    fn init_states(&self) -> Vec<M::State> {
        vec![self.0.start()]
    }

    fn actions(&self, state: &M::State, actions: &mut Vec<M::State>) {
        self.0.moves(state, |_, next| actions.push(next));
    }

    fn next_state(&self, _: &M::State, next: M::State) -> Option<M::State> {
        Some(next)
    }

    /// It stops once every property is settled, so one must stay open.
    fn properties(&self) -> Vec<stateright::Property<Self>> {
        vec![stateright::Property::always("anything", |_, _| true)]
    }
}

pub fn stateright(model: impl Model) -> u64 {
    stateright::Model::checker(Checked(model)).spawn_bfs().join().unique_state_count() as u64
}
