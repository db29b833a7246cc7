use std::fmt::{self, Display};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::wording::push_escaped;
use crate::Error;

/// Characters of a long line shown on each side of the place.
const CONTEXT: usize = 60;

/// A position in a file, with the line around it. It displays as `FILE:LINE:COLUMN`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    file: String,
    line: usize,
    column: usize,
    before: String,
    after: String,
}

impl Place {
    pub(crate) fn new(name: &str, text: &str, offset: usize) -> Self {
        let (head, tail) = text.split_at(text.floor_char_boundary(offset));
        let start = &head[head.rfind('\n').map_or(0, |newline| newline + 1)..];
        let rest = tail.split('\n').next().unwrap_or_default();
        let column = start.chars().count();
        let mut before = String::from(if column > CONTEXT { "…" } else { "" });
        before += &escape(start.chars().skip(column.saturating_sub(CONTEXT)));
        let mut after = escape(rest.chars().take(CONTEXT));
        after.extend(rest.chars().nth(CONTEXT).map(|_| '…'));
        let line = memchr::memchr_iter(b'\n', head.as_bytes()).count() + 1;
        Self { file: escape(name.chars()), line, column: column + 1, before, after }
    }

    /// The name of the file, as messages show it.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column, in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// An [`Error::Input`] that points here.
    pub fn error(self, message: impl Display) -> Error {
        Error::Input { place: Some(Box::new(self)), message: message.to_string() }
    }

    pub(crate) fn explain(place: Option<&Self>, message: &str) -> String {
        let Some(place @ Self { line, before, after, .. }) = place else {
            return message.to_owned();
        };
        let (text, at) = (format!("{before}{after}"), before.len());
        let snippet = Snippet::source(text)
            .line_start(*line)
            .annotation(AnnotationKind::Primary.span(at..at));
        // The line is already cut to size.
        let renderer = Renderer::plain().term_width(usize::MAX / 4);
        let excerpt = renderer.render(&[Group::with_level(Level::ERROR).element(snippet)]);
        // The first row is an empty margin.
        let rows = excerpt.lines().skip(1);
        rows.fold(format!("{place}: {message}"), |text, row| text + "\n " + row)
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

fn escape(chars: impl Iterator<Item = char>) -> String {
    let mut out = String::new();
    chars.for_each(|ch| push_escaped(&mut out, if ch == '\t' { ' ' } else { ch }));
    out
}
