//! `[output]` and `[picture]`.

use statewave::scene::Tile;
use statewave::text::unknown_name;

use super::entry::Table;
use super::{Ending, Variable, stateless};
use crate::check::{Checker, Type, expected};
use crate::fault::{Fault, Result};
use crate::syntax::{self, Snippet};
use crate::tree::{Expr, Kind};

/// Something that a template can say about the solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Figure {
    Cost,
    Moves,
    Path,
    OnBest,
    Ways,
    Value,
    States,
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
}

/// What `[picture]` adds to the picture that any grid gets.
#[derive(Debug, Default)]
pub(crate) struct Scenery {
    pub grid: Option<Expr>,
    /// Collections of cells, later ones on top.
    pub tiles: Vec<(Tile, Expr)>,
    /// Variables whose pieces cover more than a cell.
    pub sizes: Vec<(usize, Expr)>,
}

/// `found` and `none`.
pub(super) fn templates(
    checker: &mut Checker,
    top: &Table<'_>,
    ending: &Ending,
    state: &Type,
) -> Result<(Template, Template)> {
    let output = top.get("output").map(|entry| entry.table_of(&["found", "none"])).transpose()?;
    let states = || state.clone().list();
    let mut names = vec![
        ("states", Figure::States, Type::Int),
        ("cost", Figure::Cost, Type::Int),
        ("moves", Figure::Moves, Type::Text.list()),
        ("path", Figure::Path, states()),
    ];
    names.extend(match ending.stuck {
        None => [("on_best", Figure::OnBest, states()), ("ways", Figure::Ways, Type::Int)],
        Some(_) => [("value", Figure::Value, Type::Text), ("plies", Figure::Cost, Type::Int)],
    });
    let mut template = |key, default, names: &[(&str, Figure, Type)]| {
        let snippet = match output.as_ref().and_then(|output| output.get(key)) {
            Some(entry) => entry.snippet()?,
            None => Snippet::standing_at(default, 0),
        };
        checker.locals = names.iter().map(|(name, _, ty)| ((*name).into(), ty.clone())).collect();
        let text = checker.check(&syntax::template(&snippet)?)?;
        checker.locals.clear();
        Ok::<_, Fault>(Template { text, figures: names.iter().map(|name| name.1).collect() })
    };
    let found = template("found", ending.stuck.map_or("${cost}", |_| "${value}"), &names)?;
    let none = template("none", "unsolvable", &names[..1])?;
    Ok((found, Template { text: stateless(none.text)?, ..none }))
}

pub(super) fn scenery(
    checker: &mut Checker,
    top: &Table<'_>,
    variables: &[Variable],
) -> Result<Scenery> {
    let mut scenery = Scenery::default();
    let Some(entry) = top.get("picture") else { return Ok(scenery) };
    let keys = ["grid", "size", "floor", "wall", "water", "grass", "sand", "hazard"];
    let tiles = [Tile::Floor, Tile::Wall, Tile::Water, Tile::Grass, Tile::Sand, Tile::Hazard];
    let table = entry.table_of(&keys)?;
    if let Some(entry) = table.get("grid") {
        scenery.grid = Some(stateless(checker.typed(&entry.expression()?, &Type::Grid)?)?);
    }
    for entry in &table.entries {
        let Some(tile) = keys[2..].iter().position(|&key| key == entry.key) else { continue };
        match checker.collection(&entry.expression()?)? {
            (cells, Type::Vector) => scenery.tiles.push((tiles[tile], stateless(cells)?)),
            (other, _) => return Err(expected("a collection of vectors", &other)),
        }
    }
    let names: Vec<_> = variables.iter().map(|variable| variable.name.as_str()).collect();
    for entry in table.named("size")? {
        let unknown = || Fault::at(entry.at(), unknown_name("state variable", entry.key, &names));
        let variable = names.iter().position(|&name| name == entry.key).ok_or_else(unknown)?;
        let size = checker.typed(&entry.expression()?, &Type::Vector)?;
        scenery.sizes.push((variable, stateless(size)?));
    }
    Ok(scenery)
}

impl super::Spec {
    /// If every answer is either one number or one fixed text, that text.
    pub fn none_beside_a_number(&self) -> Option<String> {
        let (Kind::Apply(_, found), Kind::Apply(_, none)) =
            (&self.found.text.kind, &self.none.text.kind)
        else {
            return None;
        };
        match (&found[..], &none[..]) {
            ([Expr { ty: Type::Int, .. }], [Expr { kind: Kind::Literal(none), .. }]) => {
                (!self.found.names(Figure::Ways)).then(|| none.to_string())
            }
            _ => None,
        }
    }
}
