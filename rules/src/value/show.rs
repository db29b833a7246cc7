//! Values as text.

use std::fmt::{self, Display, Write};

use super::{Set, TRIPLE, Value};

/// The most characters of one value in a message.
const BRIEF: usize = 400;

/// A value as a template prints it: strings bare, members with spaces between them, and the rest as
/// it would be written.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Char(_) | Self::Text(_) => self.chars().iter().try_for_each(|ch| ch.fmt(f)),
            Self::Grid(grid) => grid.rows().enumerate().try_for_each(|(index, row)| {
                f.write_str(if index == 0 { "" } else { "\n" })?;
                row.iter().try_for_each(|ch| ch.fmt(f))
            }),
            Self::Range { .. }
            | Self::List(_)
            | Self::Set(_)
            | Self::Array(..)
            | Self::Table(_) => self.members().enumerate().try_for_each(|(index, member)| {
                write!(f, "{}{member}", if index == 0 { "" } else { " " })
            }),
            _ => self.write_literal(f),
        }
    }
}

impl Value {
    /// The value as it would be written, cut short if it is long.
    pub fn brief(&self) -> String {
        if let Some((first, len @ 3..)) = self.span() {
            return format!("{first}..={}", first + (len - 1));
        }
        if let Self::Set(set) = self
            && let (Set::Rectangle(frame), 3..) = (&**set, set.len())
        {
            return format!("{:?}..={:?}", frame.cell(0), frame.cell(frame.area() - 1));
        }
        let mut out = Shortened(String::new());
        let whole = self.write_literal(&mut out).is_ok();
        out.0 + if whole { "" } else { "…" }
    }

    fn write_literal(&self, out: &mut dyn Write) -> fmt::Result {
        let (open, close) = match self {
            Self::Int(number) => return write!(out, "{number}"),
            Self::Decimal(number) => return write!(out, "{number}"),
            Self::Bool(truth) => return write!(out, "{truth}"),
            Self::Huge(digits) => return out.write_str(digits),
            Self::Vector(row, column) => return write!(out, "({row}, {column})"),
            Self::Char(_) | Self::Text(_) | Self::Grid(_) => return write!(out, "'{self}'"),
            Self::Record(record) if *record.names == TRIPLE => ('(', ')'),
            Self::Set(_) | Self::Record(_) => ('{', '}'),
            Self::Range { .. } | Self::List(_) | Self::Array(..) | Self::Table(_) => ('[', ']'),
        };
        out.write_char(open)?;
        for (index, member) in self.members().enumerate() {
            out.write_str(if index == 0 { "" } else { ", " })?;
            if let (Self::Record(record), '{') = (self, open) {
                write!(out, "{} = ", record.names[index])?;
            }
            member.write_literal(out)?;
        }
        out.write_char(close)
    }
}

/// Escapes control characters, and fails once it is full.
struct Shortened(String);

impl Write for Shortened {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for ch in text.chars() {
            match ch {
                _ if self.0.len() >= BRIEF => return Err(fmt::Error),
                _ if ch.is_control() => self.0.extend(ch.escape_default()),
                _ => self.0.push(ch),
            }
        }
        Ok(())
    }
}
