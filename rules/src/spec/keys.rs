//! Every key of a rules spec. The parser refuses any other, and the schema is written from these.

use Need::{Either, Optional, Required};
use Shape::{Expression, Named, Table, Text, Word};

pub(crate) struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub need: Need,
    /// What editors show. It is pasted into JSON, so it has no double quote or backslash.
    pub about: &'static str,
}

pub(crate) enum Shape {
    /// A string that holds an expression, or a number, a boolean or an array.
    Expression,
    /// A string: a template, binders or statements.
    Text,
    Word(&'static [&'static str]),
    Table(&'static [Key]),
    /// A table whose keys are the spec's own names.
    Named(&'static Shape),
}

pub(crate) enum Need {
    Optional,
    Required,
    /// Exactly one of this key and that one.
    Either(&'static str),
}

const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, need: Optional, about }
}

impl Key {
    const fn needing(self, need: Need) -> Self {
        Self { need, ..self }
    }
}

pub(crate) const TOP: &[Key] = &[
    key("input", Text, "Reads the input in order, as in `n = int(1..=9); map = grid('#.', n)`."),
    key("cases", Table(CASES), "Several cases in one input, after what the top `input` reads."),
    key(
        "let",
        Named(&Expression),
        "Constants, functions `f(a, b)` and tables `t[key in keys]`, each defined before use. \
         `--set name=value` overrides a constant.",
    ),
    key("state", Named(&Table(VARIABLE)), "The variables of a state, by name."),
    key("effect", Named(&Text), "Effects `name(a, b)` that any `do` below them can use."),
    key("action", Named(&Table(ACTION)), "The kinds of move, by name."),
    key("goal", Table(GOAL), "When the puzzle is solved."),
    key("game", Table(GAME), "In place of `goal`: two players alternate."),
    key("symmetry", Named(&Table(SYMMETRY)), "Changes of a state that matter to no move or goal."),
    key("output", Table(OUTPUT), "The answer, as templates with `${expression}`."),
    key("picture", Table(PICTURE), "How a state is drawn."),
];

pub(super) const CASES: &[Key] = &[
    key("input", Text, "Reads one case.").needing(Required),
    key("count", Expression, "How many cases there are, such as `int(1..=10)`."),
    key("until", Text, "The line that follows the last case, such as `0 0`."),
];

pub(super) const BETTER: [&str; 2] = ["more", "less"];
pub(super) const VARIABLE: &[Key] = &[
    key("for", Text, "Makes it an array: `name in collection`."),
    key("in", Expression, "The collection that it is a member of.").needing(Either("subset_of")),
    key("subset_of", Expression, "The collection that it is a subset of."),
    key("at_most", Expression, "The most members of the subset, which lets it be a short list."),
    key("start", Expression, "Its first value.").needing(Either("start_in")),
    key("start_in", Expression, "A collection of first values."),
    key("better", Word(&BETTER), "That more of it, or less, is never worse. `audit` tests this."),
];

pub(super) const ACTION: &[Key] = &[
    key("for", Text, "Its parameters: `name in collection` or `name = value`, each with any `if`."),
    key("if", Expression, "When it can be made."),
    key("chance", Text, "Parameters that chance picks, once the player has chosen the move."),
    key(
        "weight",
        Expression,
        "How likely an outcome of `chance` is, beside the others. The default is 1.",
    ),
    key(
        "do",
        Text,
        "Assignments, at once with `;` and in turn with `then`; `for` and `if` blocks.",
    )
    .needing(Required),
    key("cost", Expression, "Its cost, which is not negative. The default is 1."),
    key("gain", Expression, "In place of `cost`: what it adds to the score, which is maximised."),
    key("say", Text, "Its label, a template with `${expression}`."),
];

pub(super) const SYMMETRY: &[Key] = &[
    key("for", Text, "Its parameters, if it stands for several."),
    key("do", Text, "Assignments that exchange pieces, or turn the board.").needing(Required),
];

const PLACES: Key = key(
    "places",
    Expression,
    "The decimal places to which costs, gains and expectations count. The default is 9.",
);

pub(super) const MEASURE: [&str; 3] = ["total", "greatest-step", "probability"];
pub(super) const GOAL: &[Key] = &[
    key("when", Expression, "Holds in a goal. An answer about every state needs none."),
    key(
        "measure",
        Word(&MEASURE),
        "What counts of a path: its total, its dearest move, or its odds.",
    ),
    key("always", Expression, "States that break it are dropped, starts included."),
    key("worth", Expression, "What stopping at a goal adds to the score, which is maximised."),
    key("heuristic", Expression, "At most the cost still to pay, or at least the score to come."),
    PLACES,
];

pub(super) const STUCK: [&str; 3] = ["win", "loss", "draw"];
pub(super) const GAME: &[Key] = &[
    key("lost", Expression, "Holds when the player to move has lost."),
    key("won", Expression, "Holds when the player to move has won."),
    key("stuck", Word(&STUCK), "What having no move comes to. The default is a draw."),
    key("over", Expression, "In a game with scores, ends it though moves are left."),
    key("worth", Expression, "What the end adds to the score of the player who would move next."),
    key("turn", Expression, "Whose turn it is, if the players do not simply alternate."),
    PLACES,
];

pub(super) const ACCEPT: [&str; 2] = ["optimal", "any"];
pub(super) const OUTPUT: &[Key] = &[
    key(
        "found",
        Text,
        "With a solution. It sees `moves`, `path`, `states` and `goals`, and `cost`, `on_best`, \
         `on_every` and `ways`, or `score`, or `probability`, or in a game `value` and `plies`.",
    ),
    key("none", Text, "With no solution. The default is `unsolvable`."),
    key("unbounded", Text, "With a cycle that gains for ever. The default is `unbounded`."),
    key("last", Text, "Printed after the answers to the cases, which it sees as `answers`."),
    key("total", Text, "As `last`, but printed in place of the answers."),
    key("state", Text, "A state, as `explore` and `show` print it."),
    key("accept", Word(&ACCEPT), "Which valid lists of moves `check` accepts."),
    key(
        "tolerance",
        Expression,
        "The absolute or relative error that `check` allows in a decimal.",
    ),
];

/// The kinds of ground come last.
pub(super) const LAYER: &[Key] = &[
    key("for", Text, "A piece for each way to bind these names, as in an action."),
    key("if", Expression, "When the piece is drawn."),
    key("at", Expression, "Its top left cell, or a node.").needing(Required),
    key("to", Expression, "The cell or the node where a line or an arrow ends."),
    key("size", Expression, "Its rows and columns."),
    key(
        "shape",
        Expression,
        "One of disc, block, planks, ring, dot, glyph, cell, text, line and arrow.",
    ),
    key(
        "colour",
        Expression,
        "One of red, blue, orange, green, purple, yellow, brown, grey, white and black, or a number.",
    ),
    key("label", Text, "What is written on it, as a template."),
];

pub(super) const TILING: [&str; 2] = ["squares", "hexagons"];
pub(super) const PICTURE: &[Key] = &[
    key("draw", Named(&Table(LAYER)), "The kinds of piece, by name, from the bottom up."),
    key("board", Expression, "In place of a grid, the rows and columns of a blank board."),
    key("nodes", Expression, "In place of a grid, a collection whose members stand round a ring."),
    key("tiling", Word(&TILING), "The shape of the cells."),
    key("focus", Expression, "The cell or the node through which the trail runs."),
    key("caption", Text, "A line under the board, as a template."),
    key("grid", Expression, "The grid to draw, if not the first."),
    key("size", Named(&Expression), "By variable, the rows and columns of large pieces."),
    key("floor", Expression, "The cells to draw as floor."),
    key("wall", Expression, "The cells to draw as walls."),
    key("water", Expression, "The cells to draw as water."),
    key("grass", Expression, "The cells to draw as grass."),
    key("sand", Expression, "The cells to draw as sand."),
    key("hazard", Expression, "The cells to draw as hazards."),
    key("light", Expression, "The cells to draw as light squares."),
    key("dark", Expression, "The cells to draw as dark squares."),
    key("void", Expression, "The cells to leave out."),
];
