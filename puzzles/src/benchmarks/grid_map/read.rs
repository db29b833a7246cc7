//! The `.map` and `.scen` files of the Moving AI benchmarks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use statewave::Error;
use statewave::text::{Alphabet, Reader, Token, quote};

use super::map::{Cell, Map};
use super::model::Route;

const LONGEST_SIDE: usize = 30_000;
/// The most cells in all the scaled maps of one file, which a few bytes could otherwise make huge.
const MOST_SCALED: usize = 1 << 27;

pub(crate) fn is_map(input: &Reader<'_>) -> bool {
    is_next(input, "type")
}

pub(crate) fn map(input: &mut Reader<'_>) -> Result<Map, Error> {
    keyword(input, "type")?;
    keyword(input, "octile")?;
    input.end_line()?;
    let (offset, is_width_first) = (input.offset(), is_next(input, "width"));
    let mut side = |name: &str| {
        keyword(input, name)?;
        let side = input.number(&format!("the {name}"), 1..=LONGEST_SIDE)?;
        input.end_line().map(|()| side)
    };
    let (mut width, mut height) = match is_width_first {
        true => (side("width")?, side("height")?),
        false => side("height").and_then(|height| Ok((side("width")?, height)))?,
    };
    keyword(input, "map")?;
    input.end_line()?;
    let alphabet = Alphabet::new(Map::ALPHABET);
    if width != height && !input.is_strict() && input.has_shape(&alphabet, width, height) {
        (width, height) = (height, width);
        input.note(offset, format!("the sizes are swapped: read {height} rows of {width} cells"));
    }
    Ok(Map::new(&input.grid(&alphabet, height, width)?))
}

/// Reads every scenario, and each map that they name once.
pub(crate) fn scenarios(input: &mut Reader<'_>) -> Result<Vec<Route>, Error> {
    if !input.is_strict() {
        return routes(input, false);
    }
    // A strict reader takes only spaces between fields, and these files mostly have tabs.
    let routes = routes(&mut input.source().reader(), true)?;
    while let Some(line) = input.raw_line() {
        input.check_limits()?;
        let is_clean = |field: &str| !field.is_empty() && !field.contains(char::is_whitespace);
        if !line.text.split([' ', '\t']).all(is_clean) {
            let message = "strict format: expected fields with one tab or space between them";
            return Err(input.error(line.offset, message));
        }
    }
    Ok(routes)
}

fn routes(input: &mut Reader<'_>, strict_maps: bool) -> Result<Vec<Route>, Error> {
    let mut has_sizes = false;
    if is_next(input, "version") {
        keyword(input, "version")?;
        has_sizes = is_next(input, "1") || is_next(input, "1.0");
        if !["0", "0.0", "1", "1.0"].iter().any(|version| is_next(input, version)) {
            return Err(input.expected("version 1"));
        }
        input.token("the version")?;
        input.end_line()?;
    } else if input.peek().is_none_or(|token| token.text.parse::<u32>().is_err()) {
        return Err(input.expected("`version 1` (a .scen file) or `type octile` (a .map file)"));
    }
    let (mut atlas, mut routes) = (Atlas { strict: strict_maps, ..Atlas::default() }, Vec::new());
    let mut is_all_open = true;
    while routes.is_empty() || input.peek().is_some() {
        let offset = input.offset();
        input.number("a scenario's bucket", 0..=u32::MAX)?;
        let name = map_name(input)?;
        // Before version 1, a scenario had only the ends and the length.
        let map = match has_sizes || fields_left(input) > 5 {
            true => atlas.sized(input, name)?,
            false => atlas.open(input, name)?,
        };
        let (from, to) = (end(input, &map, "start")?, end(input, &map, "goal")?);
        require_field(input, "length")?;
        if input.peek().and_then(|token| length(token.text)).is_none() {
            return Err(input.expected("the scenario's length"));
        }
        input.token("the length")?;
        input.end_line()?;
        let route = Route::new(&map, from, to);
        if !route.is_open() && std::mem::take(&mut is_all_open) {
            input.note(
                offset,
                "an end is on an obstacle, so this route, like any such, has no solution",
            );
        }
        routes.push(route);
    }
    Ok(routes)
}

pub(crate) fn length(text: &str) -> Option<f64> {
    text.parse().ok().filter(|length: &f64| length.is_finite() && *length >= 0.0)
}

/// The cell at some coordinates, or why a route cannot start or end there.
pub(crate) fn free_cell(map: &Map, at: [i64; 2]) -> Result<Cell, String> {
    let cell = cell(map, at)?;
    if map.terrain(cell) == 0 { Err(format!("{cell} is an obstacle")) } else { Ok(cell) }
}

fn cell(map: &Map, [x, y]: [i64; 2]) -> Result<Cell, String> {
    let (width, height) = (map.width, map.height);
    if !(0..width as i64).contains(&x) || !(0..height as i64).contains(&y) {
        return Err(format!(
            "({x}, {y}) is outside the map, which is {width} wide and {height} high"
        ));
    }
    Ok(Cell::new(x as usize, y as usize))
}

fn is_next(input: &Reader<'_>, word: &str) -> bool {
    input.peek().is_some_and(|token| token.text.eq_ignore_ascii_case(word))
}

fn keyword(input: &mut Reader<'_>, word: &str) -> Result<(), Error> {
    if is_next(input, word) {
        input.token(word).map(drop)
    } else {
        Err(input.expected(quote(word)))
    }
}

/// Keeps a short line from borrowing the numbers of the next.
fn require_field(input: &mut Reader<'_>, name: &str) -> Result<(), Error> {
    if !input.at_line_end() {
        return Ok(());
    }
    let offset = input.raw_line().map_or(input.source().text().len(), |rest| rest.offset);
    Err(input.error(offset, format!("expected the {name}, found the end of the line")))
}

/// The number of fields that are left on the line.
fn fields_left(input: &Reader<'_>) -> usize {
    let rest = input.source().text()[input.offset()..].lines().next();
    if input.at_line_end() { 0 } else { rest.unwrap_or_default().split_whitespace().count() }
}

fn field(input: &mut Reader<'_>, name: &str, most: usize) -> Result<usize, Error> {
    require_field(input, name)?;
    input.number(name, 0..=most)
}

fn end(input: &mut Reader<'_>, map: &Map, name: &str) -> Result<Cell, Error> {
    let offset = input.offset();
    let (x, y) = (field(input, "x", LONGEST_SIDE)?, field(input, "y", LONGEST_SIDE)?);
    cell(map, [x as i64, y as i64]).map_err(|why| input.error(offset, format!("the {name} {why}")))
}

/// A name may hold spaces, so it runs up to the next number.
fn map_name<'a>(input: &mut Reader<'a>) -> Result<Token<'a>, Error> {
    require_field(input, "map's name")?;
    let mut name = input.token("the map's name")?;
    let is_word = |token: Token<'_>| !token.text.starts_with(|ch: char| ch.is_ascii_digit());
    while !input.at_line_end() && !name.text.ends_with(".map") && input.peek().is_some_and(is_word)
    {
        let word = input.token("the map's name")?;
        name.text = &input.source().text()[name.offset..word.offset + word.text.len()];
    }
    Ok(name)
}

/// The maps read so far.
#[derive(Default)]
struct Atlas<'a> {
    strict: bool,
    by_name: HashMap<&'a str, Arc<Map>>,
    by_path: HashMap<PathBuf, Arc<Map>>,
    scaled: HashMap<(&'a str, [usize; 2]), Arc<Map>>,
    scaled_cells: usize,
}

impl<'a> Atlas<'a> {
    /// The map at the size that the next two fields state.
    fn sized(&mut self, input: &mut Reader<'a>, name: Token<'a>) -> Result<Arc<Map>, Error> {
        let (map, offset) = (self.open(input, name)?, input.offset());
        let mut side = |name| {
            require_field(input, name)?;
            input.number(&format!("the map's {name}"), 1..=LONGEST_SIDE)
        };
        let size @ [width, height] = [side("width")?, side("height")?];
        if size == [map.width, map.height] {
            return Ok(map);
        }
        if !self.scaled.contains_key(&(name.text, size)) {
            let sizes = format!("from {} × {} to {width} × {height}", map.width, map.height);
            self.scaled_cells += (width + 2) * (height + 2);
            if self.scaled_cells > MOST_SCALED {
                let most = format!("the most is {MOST_SCALED} scaled cells in all");
                return Err(input.error(offset, format!("cannot scale the map {sizes}: {most}")));
            }
            if self.scaled.is_empty() {
                input.note(offset, format!("scaled the map {sizes}, the size that is stated"));
            }
            self.scaled.insert((name.text, size), Arc::new(map.scaled(width, height)));
        }
        Ok(Arc::clone(&self.scaled[&(name.text, size)]))
    }

    fn open(&mut self, input: &mut Reader<'a>, name: Token<'a>) -> Result<Arc<Map>, Error> {
        if let Some(map) = self.by_name.get(name.text) {
            return Ok(Arc::clone(map));
        }
        let path = find(input, name)?;
        let key = path.canonicalize().unwrap_or_else(|_| path.clone());
        if !self.by_path.contains_key(&key) {
            let read = |file: &mut Reader<'_>| Ok((map(file)?, file.fingerprint()));
            let file = input.open(path)?;
            let ((map, fingerprint), notes) = file.read_within(self.strict, input.room(), read)?;
            input.include(fingerprint.as_bytes());
            notes.into_iter().for_each(|note| input.note(name.offset, note));
            self.by_path.insert(key.clone(), Arc::new(map));
        }
        self.by_name.insert(name.text, Arc::clone(&self.by_path[&key]));
        Ok(Arc::clone(&self.by_path[&key]))
    }
}

/// Tries the stated path from the scenarios' folder and from the current one, and then the bare name
/// beside the scenarios.
fn find(input: &Reader<'_>, name: Token<'_>) -> Result<PathBuf, Error> {
    let folder = input.source().path().and_then(Path::parent).unwrap_or(Path::new(""));
    let stated = PathBuf::from(name.text.replace('\\', "/"));
    let beside = folder.join(stated.file_name().unwrap_or_default());
    [folder.join(&stated), stated, beside]
        .into_iter()
        .find(|path| input.room().has(path))
        .ok_or_else(|| {
            let places = match input.source().path() {
                Some(_) => "at that path or beside this file",
                None => "at that path or in the current folder",
            };
            input.error(name.offset, format!("cannot find the map {} {places}", quote(name.text)))
        })
}
