use std::ops::Range;

use statewave::text::quote;

use crate::fault::{Fault, Result};
use crate::value::decimal_length;

const KEYWORDS: [&str; 9] = ["and", "or", "not", "if", "else", "for", "in", "true", "false"];
/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 28] = [
    "..=", "..<", "==", "!=", "<=", ">=", "+=", "-=", "^=", "<", ">", "=", "+", "-", "^", "*", "/",
    "%", "&", "(", ")", "[", "]", "{", "}", ",", ";", ".",
];
/// What people bring from other languages, and what to write here.
const HABITS: [(&str, &str); 6] = [
    ("..", "write `..=` to include the end or `..<` to leave it out"),
    ("&&", "write `and`"),
    ("||", "write `or`"),
    ("**", "write `pow(a, b)`"),
    ("!", "write `not`"),
    ("|", "the union of sets is `+`"),
];

/// The text of a TOML string, and where each of its bytes stands in the file.
#[derive(Clone, Debug)]
pub(crate) struct Snippet {
    pub text: String,
    /// One more than there are bytes: the last is the place of the end.
    offsets: Vec<usize>,
}

impl Snippet {
    /// `raw` is the string as written at offset `start`, with its quotes and escapes.
    pub fn quoted(text: &str, raw: &str, start: usize) -> Self {
        let opening = ["\"\"\"\n", "'''\n", "\"\"\"", "'''", "\"", "'"]
            .into_iter()
            .find(|&opening| raw.starts_with(opening));
        let escapes = raw.starts_with('"');
        let mut rest = &raw[opening.map_or(0, str::len)..];
        let mut offsets = Vec::with_capacity(text.len() + 1);
        for ch in text.chars() {
            while let Some(folded) = rest.strip_prefix('\\').filter(|_| escapes)
                && folded.starts_with([' ', '\t', '\n'])
            {
                rest = folded.trim_start_matches([' ', '\t', '\n']);
            }
            offsets.extend(std::iter::repeat_n(start + raw.len() - rest.len(), ch.len_utf8()));
            let written = match rest.as_bytes() {
                [b'\\', b'U', ..] if escapes => 10,
                [b'\\', b'u', ..] if escapes => 6,
                [b'\\', b'x', ..] if escapes => 4,
                [b'\\', ..] if escapes => 2,
                _ => ch.len_utf8(),
            };
            rest = rest.get(written..).unwrap_or_default();
        }
        offsets.push(start + raw.len() - rest.len());
        Self { text: text.to_owned(), offsets }
    }

    /// Text that is not in the file, and stands for what is at `offset`.
    pub fn standing_at(text: &str, offset: usize) -> Self {
        Self { text: text.to_owned(), offsets: vec![offset; text.len() + 1] }
    }

    pub(super) fn part(&self, Range { start, end }: Range<usize>) -> Self {
        Self { text: self.text[start..end].to_owned(), offsets: self.offsets[start..=end].to_vec() }
    }

    pub(super) fn place(&self, index: usize) -> usize {
        self.offsets[index]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Number,
    Name,
    /// A string, with its quotes.
    Quoted,
    /// A keyword or a symbol.
    Fixed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    /// Its place in the file, and in the snippet.
    pub at: usize,
    pub index: usize,
}

fn is_word_part(ch: char) -> bool {
    ch.is_alphanumeric() || ch == '_'
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|ch: char| !ch.is_ascii_digit())
        && text.chars().all(is_word_part)
        && !KEYWORDS.contains(&text)
}

/// The tokens from index `start` on, and the index where they end. In a template they end after
/// the brace that closes `${`.
pub(super) fn tokens(
    snippet: &Snippet,
    start: usize,
    in_template: bool,
) -> Result<(Vec<Token<'_>>, usize)> {
    let (mut tokens, mut rest, mut braces) = (Vec::new(), &snippet.text[start..], 0);
    loop {
        rest = rest.trim_start();
        if rest.starts_with('#') {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
            continue;
        }
        let index = snippet.text.len() - rest.len();
        let at = snippet.place(index);
        let (class, length) = next_token(rest).map_err(|fault| fault.or_at(at))?;
        let text = &rest[..length];
        tokens.push(Token { class, text, at, index });
        braces += i64::from(text == "{") - i64::from(text == "}");
        if class == Class::End || (in_template && braces < 0) {
            tokens.push(Token { class: Class::End, text: "", at, index });
            return Ok((tokens, index + length));
        }
        rest = &rest[length..];
    }
}

fn next_token(rest: &str) -> Result<(Class, usize)> {
    let Some(first) = rest.chars().next() else { return Ok((Class::End, 0)) };
    if is_word_part(first) {
        let number = decimal_length(rest);
        let word = &rest
            [..rest[number..].find(|ch| !is_word_part(ch)).map_or(rest.len(), |end| number + end)];
        let class = match first {
            '0'..='9' => Class::Number,
            _ if KEYWORDS.contains(&word) => Class::Fixed,
            _ => Class::Name,
        };
        return Ok((class, word.len()));
    }
    if matches!(first, '\'' | '"') {
        let inside = rest[1..].find(first).ok_or_else(|| Fault::new("this quote is never closed"));
        let inside = &rest[1..=inside?];
        if inside.rfind("${") > inside.rfind('}') {
            return Err(Fault::new(
                "this string ends inside `${`; close that with `}`, use the other kind of quote \
                 within it, or write `'$' + '{'` for those two characters",
            ));
        }
        return Ok((Class::Quoted, inside.len() + 2));
    }
    let symbol = SYMBOLS.into_iter().find(|&symbol| rest.starts_with(symbol)).unwrap_or_default();
    match HABITS.iter().find(|(habit, _)| rest.starts_with(habit) && habit.len() > symbol.len()) {
        Some((habit, advice)) => Err(Fault::new(format!("there is no `{habit}`; {advice}"))),
        None if symbol.is_empty() => {
            Err(Fault::new(format!("unexpected character {}", quote(&first.to_string()))))
        }
        None => Ok((Class::Fixed, symbol.len())),
    }
}
