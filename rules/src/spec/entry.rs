//! The TOML around the expressions.

use statewave::text::unknown_name;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::keys::Key;
use crate::fault::{Fault, Result};
use crate::syntax::{self, Construct, Name, Snippet, Syntax};
use crate::value::{Op, Value};

/// A key and its value.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    file: &'a str,
    pub key: &'a str,
    key_span: (usize, usize),
    value: &'a Spanned<DeValue<'a>>,
}

/// The entries of a table, in the order written.
#[derive(Default)]
pub(super) struct Section<'a> {
    pub entries: Vec<Entry<'a>>,
    name: &'a str,
    at: usize,
}

impl<'a> Section<'a> {
    pub fn new(file: &'a str, table: &'a DeTable<'a>, name: &'a str, at: usize) -> Self {
        let entries = table.iter().map(|(key, value)| Entry {
            file,
            key: key.get_ref(),
            key_span: (key.span().start, key.span().end),
            value,
        });
        Self { entries: entries.collect(), name, at }
    }

    pub fn get(&self, key: &str) -> Option<Entry<'a>> {
        self.entries.iter().find(|entry| entry.key == key).copied()
    }

    pub fn require(&self, key: &str) -> Result<Entry<'a>> {
        let missing = || format!("`{}` needs the key `{key}`", self.name.escape_debug());
        self.get(key).ok_or_else(|| Fault::at(self.at, missing()))
    }

    /// The one of two keys that is given.
    pub fn either(&self, first: &str, second: &str) -> Result<Entry<'a>> {
        let missing = || format!("{} needs `{first}` or `{second}`", self.name.escape_debug());
        self.at_most_one(first, second)?.ok_or_else(|| Fault::at(self.at, missing()))
    }

    pub fn at_most_one(&self, first: &str, second: &str) -> Result<Option<Entry<'a>>> {
        match (self.get(first), self.get(second)) {
            (Some(_), Some(extra)) => {
                Err(Fault::at(extra.at(), format!("give `{first}` or `{second}`, not both")))
            }
            (first, second) => Ok(first.or(second)),
        }
    }

    /// Refuses keys that mean nothing here, with the reason.
    pub fn without(&self, keys: &[&str], reason: &str) -> Result<()> {
        match self.entries.iter().find(|entry| keys.contains(&entry.key)) {
            Some(entry) => Err(Fault::at(entry.at(), format!("`{}` {reason}", entry.key))),
            None => Ok(()),
        }
    }

    /// The entries of the table under `key`, whose keys are the spec's own names.
    pub fn named(&self, key: &str) -> Result<Vec<Entry<'a>>> {
        let Some(entry) = self.get(key) else { return Ok(Vec::new()) };
        let entries = entry.table()?.entries;
        syntax::within_budget(entries.len().saturating_sub(1), entry.at()).map(|()| entries)
    }
}

impl<'a> Entry<'a> {
    /// The place of the key.
    pub fn at(&self) -> usize {
        self.key_span.0
    }

    pub fn key_snippet(&self) -> Snippet {
        let (start, end) = self.key_span;
        Snippet::quoted(self.key, &self.file[start..end], start)
    }

    /// The key, as a name that expressions can use.
    pub fn name(&self) -> Result<Name> {
        if !syntax::is_name(self.key) {
            let message = "a name has only letters, digits and `_`, and is not a keyword";
            return Err(Fault::at(self.at(), message));
        }
        Ok(Name { text: self.key.to_owned(), at: self.at() })
    }

    fn expected(&self, what: &str) -> Fault {
        let (key, found) = (self.key.escape_debug(), self.value.get_ref().type_str());
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        Fault::at(
            self.value.span().start,
            format!("expected {what} for `{key}`, found {article} {found}"),
        )
    }

    pub fn table(&self) -> Result<Section<'a>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        Ok(Section::new(self.file, table, self.key, self.at()))
    }

    /// The value, as a table that has no keys but these.
    pub fn table_of(&self, keys: &[Key]) -> Result<Section<'a>> {
        let (table, keys) = (self.table()?, keys.iter().map(|key| key.name).collect::<Vec<_>>());
        match table.entries.iter().find(|entry| !keys.contains(&entry.key)) {
            Some(entry) => Err(Fault::at(entry.at(), unknown_name("key", entry.key, &keys))),
            None => Ok(table),
        }
    }

    pub fn snippet(&self) -> Result<Snippet> {
        let text = self.value.get_ref().as_str().ok_or_else(|| self.expected("a string"))?;
        Ok(Snippet::quoted(text, &self.file[self.value.span()], self.value.span().start))
    }

    /// The meaning of one of some words.
    pub fn choice<T: Copy, const N: usize>(&self, words: [&str; N], meanings: [T; N]) -> Result<T> {
        let word = self.snippet()?.text;
        let unknown = || Fault::at(self.value.span().start, unknown_name("value", &word, &words));
        Ok(meanings[words.iter().position(|&other| other == word).ok_or_else(unknown)?])
    }

    /// A string as an expression; a number, a boolean or an array as itself.
    pub fn expression(&self) -> Result<Syntax> {
        let form = match self.value.get_ref() {
            DeValue::String(_) => return syntax::expression(&self.snippet()?),
            DeValue::Boolean(truth) => Construct::Literal(Value::Bool(*truth)),
            DeValue::Integer(number) => {
                let number = i64::from_str_radix(number.as_str(), number.radix());
                Construct::Literal(Value::Int(
                    number.map_err(|_| self.expected("at most 64 bits"))?,
                ))
            }
            DeValue::Float(number) => {
                let number = Value::parse_decimal(number.as_str());
                Construct::Decimal(number.ok_or_else(|| self.expected("a number that fits"))?)
            }
            DeValue::Array(items) => {
                let items = items.iter().map(|value| Self { value, ..*self }.expression());
                Construct::Apply(Op::List, items.collect::<Result<_>>()?)
            }
            _ => return Err(self.expected("an expression in a string")),
        };
        Ok(Syntax { form, at: self.value.span().start })
    }
}
