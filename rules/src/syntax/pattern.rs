//! Patterns, which read text as templates write it: `Room ${name = word} opens onto ${word...,}`.

use std::sync::Arc;

use statewave::text::unknown_name;

use super::{DEEPEST, Snippet, Syntax, expression, is_name, too_deep, within_budget};
use crate::fault::{Fault, Result};

const KINDS: [(&str, Field); 5] = [
    ("int", Field::Int),
    ("decimal", Field::Decimal),
    ("word", Field::Word),
    ("letter", Field::Letter),
    ("text", Field::Text),
];

#[derive(Debug)]
pub(crate) struct Pattern {
    pub pieces: Vec<Piece>,
    /// The fields of the record that it gives. With none it gives its only hole, or else its text.
    pub names: Arc<[String]>,
}

#[derive(Debug)]
pub(crate) enum Piece {
    Fixed(String),
    /// In a pattern that names its holes, one with no name is matched but not kept.
    Hole {
        is_kept: bool,
        hole: Hole,
    },
}

#[derive(Debug)]
pub(crate) enum Hole {
    /// With the place among the pattern's arguments of its range or alphabet, if it has one.
    One(Field, Option<usize>),
    /// Any number of items, and what stands between them.
    Many(Pattern, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Int,
    Decimal,
    Word,
    Letter,
    Text,
}

/// A pattern, and the expressions that its holes take as arguments.
pub(crate) fn pattern(snippet: &Snippet) -> Result<(Pattern, Vec<(Field, Syntax)>)> {
    let mut parser = PatternParser { snippet, next: 0, arguments: Vec::new() };
    Ok((parser.pattern(0)?, parser.arguments))
}

struct PatternParser<'a> {
    snippet: &'a Snippet,
    next: usize,
    arguments: Vec<(Field, Syntax)>,
}

impl<'a> PatternParser<'a> {
    fn rest(&self) -> &'a str {
        &self.snippet.text[self.next..]
    }

    fn fault(&self, message: impl std::fmt::Display) -> Fault {
        Fault::at(self.snippet.place(self.next), message)
    }

    fn eat(&mut self, text: &str) -> bool {
        let after = self.rest().trim_start().strip_prefix(text);
        after.inspect(|after| self.next = self.snippet.text.len() - after.len()).is_some()
    }

    /// The next word, if one of `ends` follows it.
    fn word_before(&mut self, ends: &[&str]) -> Option<&'a str> {
        let rest = self.rest().trim_start();
        self.next = self.snippet.text.len() - rest.len();
        let (word, after) =
            rest.split_at(rest.find(|ch: char| !ch.is_alphanumeric() && ch != '_')?);
        let is_ended = ends.iter().any(|end| after.trim_start().starts_with(end));
        (is_name(word) && is_ended).then_some(word)
    }

    /// Up to the end or, inside a hole, to the `...` that repeats it.
    fn pattern(&mut self, depth: usize) -> Result<Pattern> {
        if depth > DEEPEST {
            return Err(too_deep(self.snippet.place(self.next)));
        }
        let (mut pieces, mut names, mut unnamed) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            let rest = self.rest();
            let fixed = &rest[..rest.find("${").unwrap_or(rest.len())];
            let fixed = &fixed[..fixed.find("...").filter(|_| depth > 0).unwrap_or(fixed.len())];
            pieces.extend((!fixed.is_empty()).then(|| Piece::Fixed(fixed.to_owned())));
            self.next += fixed.len();
            if !self.rest().starts_with("${") {
                break;
            }
            within_budget(pieces.len(), self.snippet.place(self.next))?;
            let at = self.snippet.place(self.next);
            self.next += 2;
            let name = self.word_before(&["="]);
            match name {
                Some(name) if names.iter().any(|other| other == name) => {
                    return Err(self.fault(format!("the field `{name}` is given twice")));
                }
                Some(name) => {
                    self.next += name.len();
                    self.eat("=");
                    names.push(name.to_owned());
                }
                None => unnamed.push((pieces.len(), at)),
            }
            pieces.push(Piece::Hole { is_kept: name.is_some(), hole: self.hole(depth, at)? });
        }
        match unnamed[..] {
            _ if !names.is_empty() => {}
            [_, (_, at), ..] => {
                return Err(Fault::at(at, "name the holes to keep, as in `${size = int}`"));
            }
            [(only, _)] => {
                if let Piece::Hole { is_kept, .. } = &mut pieces[only] {
                    *is_kept = true;
                }
            }
            [] => {}
        }
        Ok(Pattern { pieces, names: names.into() })
    }

    /// What follows the name, with the closing brace. The hole opened at `at`.
    fn hole(&mut self, depth: usize, at: usize) -> Result<Hole> {
        let is_list = |rest: &str| rest.trim_start().starts_with("...");
        let word = self.word_before(&["}", "...", "("]);
        let item = match (word, KINDS.iter().find(|kind| Some(kind.0) == word)) {
            (_, Some(&(name, field))) => {
                self.next += name.len();
                let hole = Hole::One(field, self.argument(field)?);
                if !is_list(self.rest()) {
                    return self.eat("}").then_some(hole).ok_or_else(|| self.fault("expected `}`"));
                }
                Pattern { pieces: vec![Piece::Hole { is_kept: true, hole }], names: Arc::default() }
            }
            (Some(word), None) if !self.rest()[word.len()..].starts_with("(${") => {
                return Err(self.fault(unknown_name("kind of hole", word, &KINDS.map(|k| k.0))));
            }
            _ => self.pattern(depth + 1)?,
        };
        let separator = self.eat("...").then(|| self.rest().split_once('}')).flatten();
        let Some((separator, _)) = separator else {
            let message = "a hole is `${int}`, `${decimal}`, `${word}`, `${letter}` or `${text}`, \
                           or has an item, `...` and what stands between the items, as in \
                           `${int...,}`";
            return Err(Fault::at(at, message));
        };
        self.next += separator.len() + 1;
        Ok(Hole::Many(item, separator.to_owned()))
    }

    fn argument(&mut self, field: Field) -> Result<Option<usize>> {
        if field == Field::Text || !self.eat("(") {
            return Ok(None);
        }
        let (mut open, mut quote) = (1, None);
        let closes = |ch: char| {
            match (quote, ch) {
                (None, '\'' | '"') => quote = Some(ch),
                (None, '(') => open += 1,
                (None, ')') => open -= 1,
                _ => quote = quote.filter(|&quote| quote != ch),
            }
            open == 0
        };
        let end = self.next + self.rest().find(closes).ok_or_else(|| self.fault("expected `)`"))?;
        self.arguments.push((field, expression(&self.snippet.part(self.next..end))?));
        self.next = end + 1;
        Ok(Some(self.arguments.len() - 1))
    }
}
