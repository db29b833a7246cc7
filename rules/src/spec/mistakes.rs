//! All the mistakes in a spec, for an editor.
//!
//! The checker stops at its first. So the value at fault is replaced by one that fits anywhere, and
//! the spec is checked again. What follows from a mistake is then not taken for another.

use statewave::Error;
use statewave::puzzle::Params;
use statewave::text::Source;
use toml::de::{DeTable, DeValue};

use super::Spec;

const MOST_CHECKS: usize = 40;
/// An expression of no particular type.
const ANYTHING: &str = "[][0]";

pub(crate) fn all(source: &Source, params: &Params) -> Vec<Error> {
    let Ok(mut document) = DeTable::parse(source.text()) else {
        let fault = Spec::parse(source, &mut params.clone()).err();
        return Vec::from_iter(fault.map(|fault| fault.into_error(source)));
    };
    let (mut errors, mut replaced) = (Vec::new(), Vec::new());
    for _ in 0..MOST_CHECKS {
        let Err(fault) = Spec::check(source, document.get_ref(), &mut params.clone()) else {
            break;
        };
        let found = fault.offset().and_then(|at| locate(document.get_ref(), at));
        let (path, is_value) = found.unwrap_or_default();
        let is_new = !replaced.contains(&path);
        let keys = Vec::from_iter(path.iter().map(String::as_str));
        // These look at the very types of constants and variables, which a stand-in lacks.
        let may_follow = matches!(keys[..], ["picture", ..] | ["state", _, "better"])
            && replaced.iter().any(|path: &Vec<String>| path[0] == "let" || path[0] == "state");
        // An answer for every state needs no goal, but its stand-in does.
        let lacks_goal = matches!(keys[..], [] | ["goal"])
            && replaced.iter().any(|path| path[0] == "let" || path[0] == "output");
        errors.extend((is_new && !may_follow && !lacks_goal).then(|| fault.into_error(source)));
        let (keys, stand_in) = match keys[..] {
            ["state", _, "better"] => (&keys[..], None),
            // Nothing can stand in for the names that these define.
            [.., "for" | "input"] if keys[0] != "let" => (part(&keys), None),
            _ if !is_value || !is_new => (part(&keys), None),
            ["output", _] | ["action", _, "say" | "do"] => (&keys[..], Some("")),
            _ => (&keys[..], Some(ANYTHING)),
        };
        if replace(document.get_mut(), keys, stand_in).is_none() {
            break;
        }
        replaced.push(path);
    }
    errors
}

/// The keys of the table around an entry, if the rest of the spec can do without it.
fn part<'a>(keys: &'a [&'a str]) -> &'a [&'a str] {
    match keys {
        ["action" | "symmetry", _, ..] => &keys[..2],
        ["output" | "picture", ..] => &keys[..1],
        _ => &[],
    }
}

/// The keys of the innermost entry at an offset, and whether that lies in its value.
fn locate(table: &DeTable<'_>, at: usize) -> Option<(Vec<String>, bool)> {
    table.iter().find_map(|(key, value)| {
        let (mut path, is_value) = match value.get_ref() {
            DeValue::Table(inner) => locate(inner, at),
            _ => (value.span().start..=value.span().end).contains(&at).then(|| (Vec::new(), true)),
        }
        .or_else(|| key.span().contains(&at).then(|| (Vec::new(), false)))?;
        path.insert(0, key.get_ref().to_string());
        Some((path, is_value))
    })
}

/// Replaces the value under some keys by a string, or else removes it.
fn replace(table: &mut DeTable<'_>, keys: &[&str], stand_in: Option<&'static str>) -> Option<()> {
    match (keys.split_first()?, stand_in) {
        ((&key, []), None) => _ = table.remove(key)?,
        ((&key, []), Some(text)) => *table.get_mut(key)?.get_mut() = DeValue::String(text.into()),
        ((&key, rest), _) => {
            let DeValue::Table(inner) = table.get_mut(key)?.get_mut() else { return None };
            replace(inner, rest, stand_in)?;
        }
    }
    Some(())
}
