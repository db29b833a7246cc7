//! `[picture]`.

use statewave::scene::{Colour, Tile};
use statewave::text::unknown_name;

use super::entry::{Entry, Section};
use super::{Variable, keys, optional, stateless};
use crate::check::{Checker, expected};
use crate::fault::{Fault, Result};
use crate::syntax;
use crate::tree::{Binder, Expr};
use crate::types::Type;

const TILES: [(&str, Tile); 9] = [
    ("floor", Tile::Floor),
    ("wall", Tile::Wall),
    ("water", Tile::Water),
    ("grass", Tile::Grass),
    ("sand", Tile::Sand),
    ("hazard", Tile::Hazard),
    ("light", Tile::Light),
    ("dark", Tile::Dark),
    ("void", Tile::Void),
];

/// A number picks among the first [`NUMBERED_COLOURS`].
pub(crate) const COLOURS: [(&str, Colour); 10] = [
    ("red", Colour::Red),
    ("blue", Colour::Blue),
    ("orange", Colour::Orange),
    ("green", Colour::Green),
    ("purple", Colour::Purple),
    ("yellow", Colour::Yellow),
    ("brown", Colour::Brown),
    ("grey", Colour::Grey),
    ("white", Colour::White),
    ("black", Colour::Black),
];
pub(crate) const NUMBERED_COLOURS: i64 = 8;

pub(crate) const SHAPES: [&str; 10] =
    ["disc", "block", "planks", "ring", "dot", "glyph", "cell", "text", "line", "arrow"];

#[derive(Debug, Default)]
pub(crate) struct Scenery {
    pub ground: Option<Ground>,
    pub is_hexagonal: bool,
    /// Collections of cells, later ones on top.
    pub tiles: Vec<(Tile, Expr)>,
    /// Variables whose pieces cover more than a cell.
    pub sizes: Vec<(usize, Expr)>,
    /// With none, the variables are drawn as they suggest.
    pub layers: Vec<Layer>,
    pub focus: Option<Expr>,
    pub caption: Option<Expr>,
}

/// What the board is made from, if not the first grid.
#[derive(Debug)]
pub(crate) enum Ground {
    Grid(Expr),
    /// Its rows and columns.
    Blank(Expr),
    /// A collection whose members stand round a ring.
    Nodes(Expr),
}

/// One entry of `draw`: a piece for each way to bind its names.
#[derive(Debug)]
pub(crate) struct Layer {
    pub binders: Vec<Binder>,
    pub guard: Option<Expr>,
    pub at: Expr,
    pub to: Option<Expr>,
    pub size: Option<Expr>,
    pub shape: Option<Expr>,
    pub colour: Option<Expr>,
    pub label: Option<Expr>,
}

impl Layer {
    /// Whether it is the same in every state.
    pub fn is_still(&self) -> bool {
        let parts = [&self.guard, &self.to, &self.size, &self.shape, &self.colour, &self.label];
        let bound = self.binders.iter().flat_map(Binder::parts);
        !parts.into_iter().flatten().chain([&self.at]).chain(bound).any(|part| part.needs.state)
    }
}

pub(super) fn scenery(
    checker: &mut Checker,
    top: &Section<'_>,
    variables: &[Variable],
) -> Result<Scenery> {
    let mut scenery = Scenery::default();
    let Some(entry) = top.get("picture") else { return Ok(scenery) };
    let (table, mut node) = (entry.table_of(keys::PICTURE)?, None);
    table.at_most_one("grid", "nodes")?;
    if let Some(entry) =
        table.at_most_one("grid", "board")?.or(table.at_most_one("board", "nodes")?)
    {
        let syntax = entry.expression()?;
        scenery.ground = Some(match entry.key {
            "grid" => Ground::Grid(stateless(checker.typed(&syntax, &Type::Grid)?)?),
            "board" => Ground::Blank(stateless(checker.typed(&syntax, &Type::Vector)?)?),
            _ => {
                let (nodes, member) = checker.collection(&syntax)?;
                node = Some(member);
                Ground::Nodes(stateless(nodes)?)
            }
        });
    }
    let tiling = table.get("tiling").map(|entry| entry.choice(keys::TILING, [false, true]));
    scenery.is_hexagonal = tiling.transpose()?.unwrap_or(false);
    for entry in &table.entries {
        let Some(&(_, tile)) = TILES.iter().find(|tile| tile.0 == entry.key) else { continue };
        match checker.collection(&entry.expression()?)? {
            (cells, Type::Vector) => scenery.tiles.push((tile, stateless(cells)?)),
            (other, _) => return Err(expected("a collection of vectors", &other)),
        }
    }
    let layers = table.named("draw")?;
    if !layers.is_empty() {
        table.without(
            &["size"],
            "is for pictures without `draw`, whose entries have sizes of their own",
        )?;
    } else {
        table.without(&["nodes"], "goes with `draw`")?;
    }
    for entry in layers {
        scenery.layers.push(layer(checker, &entry, node.as_ref())?);
    }
    scenery.focus = table.get("focus").map(|it| place(checker, &it, node.as_ref())).transpose()?;
    scenery.caption = template(checker, &table, "caption")?;
    let names: Vec<_> = variables.iter().map(|variable| variable.name.as_str()).collect();
    for entry in table.named("size")? {
        let unknown = || Fault::at(entry.at(), unknown_name("state variable", entry.key, &names));
        let variable = names.iter().position(|&name| name == entry.key).ok_or_else(unknown)?;
        let size = checker.typed(&entry.expression()?, &Type::Vector)?;
        scenery.sizes.push((variable, stateless(size)?));
    }
    Ok(scenery)
}

fn layer(checker: &mut Checker, entry: &Entry<'_>, node: Option<&Type>) -> Result<Layer> {
    let table = entry.table_of(keys::LAYER)?;
    table.at_most_one("to", "size")?;
    let binders = match table.get("for") {
        Some(entry) => checker.binders(&syntax::binders(&entry.snippet()?)?)?,
        None => Vec::new(),
    };
    let mut named = |key, names: &[&str], other: &Type| {
        table.get(key).map(|entry| name(checker, &entry, names, other)).transpose()
    };
    let layer = Layer {
        binders,
        shape: named("shape", &SHAPES, &Type::Text)?,
        colour: named("colour", &COLOURS.map(|colour| colour.0), &Type::Int)?,
        guard: optional(checker, &table, "if", &Type::Bool)?,
        at: place(checker, &table.require("at")?, node)?,
        to: table.get("to").map(|entry| place(checker, &entry, node)).transpose()?,
        size: optional(checker, &table, "size", &Type::Vector)?,
        label: template(checker, &table, "label")?,
    };
    checker.locals.clear();
    Ok(layer)
}

fn template(checker: &mut Checker, table: &Section<'_>, key: &str) -> Result<Option<Expr>> {
    table.get(key).map(|entry| checker.check(&syntax::template(&entry.snippet()?)?)).transpose()
}

/// A cell, or one of the nodes.
fn place(checker: &mut Checker, entry: &Entry<'_>, node: Option<&Type>) -> Result<Expr> {
    let place = checker.check(&entry.expression()?)?;
    match node {
        _ if place.ty == Type::Vector => Ok(place),
        Some(node) if place.ty.join(node).is_some() => Ok(place),
        Some(node) => Err(expected(format!("a vector or, as a node, {node}"), &place)),
        None => Err(expected(Type::Vector, &place)),
    }
}

/// One of some names, bare; or an expression that gives one, or gives the `other` type.
fn name(checker: &mut Checker, entry: &Entry<'_>, names: &[&str], other: &Type) -> Result<Expr> {
    let word = entry.snippet().map(|snippet| snippet.text).unwrap_or_default();
    if names.contains(&word.trim()) {
        return checker.literal(word.trim().into(), entry.at());
    }
    match checker.check(&entry.expression()?) {
        Ok(name) if name.ty.fits(&Type::Text) || name.ty.fits(other) => Ok(name),
        Ok(name) => Err(expected(format!("the name of a {}", entry.key), &name)),
        Err(_) if syntax::is_name(&word) => {
            Err(Fault::at(entry.at(), unknown_name(entry.key, &word, names)))
        }
        Err(fault) => Err(fault),
    }
}
