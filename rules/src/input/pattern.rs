//! Matching text against a pattern, in one pass: a hole takes all that it can, and keeps it.

use statewave::text::quote;

use super::{Input, bounds, decimals};
use crate::fault::Result;
use crate::meter::Meter;
use crate::syntax::{Field, Hole, Pattern, Piece};
use crate::value::{Value, decimal_length};

impl Input<'_, '_> {
    /// Matches all that is left of the current part.
    pub(super) fn pattern(
        &mut self,
        pattern: &Pattern,
        arguments: &[Value],
        meter: &mut Meter<'_>,
    ) -> Result<Value> {
        if let ([Piece::Hole { hole: Hole::One(Field::Text, _), .. }], []) =
            (&pattern.pieces[..], &pattern.names[..])
        {
            return self.text(meter);
        }
        let (mut at, is_strict) = (self.reader.offset(), self.reader.is_strict());
        let text = &self.reader.source().text()[..self.end.offset];
        let before = text[..at].trim_end_matches([' ', '\t']);
        if is_strict && (before.is_empty() || before.ends_with('\n')) {
            at = before.len();
        }
        self.is_mid_line = false;
        while self.has_more() {
            self.reader.line();
            self.reader.check_limits()?;
        }
        let mut matcher = Matcher { text, at, is_strict, arguments, meter, miss: (at, None) };
        let value = matcher.pattern(pattern, &[])?;
        matcher.skip_blanks();
        if let Some(value) = value {
            if matcher.rest().is_empty() {
                return Ok(value);
            }
            matcher.missed(|| self.end.name.to_owned());
        }
        let (at, wanted) = (matcher.miss.0, matcher.miss.1.unwrap_or_default());
        let found = match text[at..].split(char::is_whitespace).next() {
            _ if at == text.len() => self.end.name.to_owned(),
            Some("") | None => "a blank".to_owned(),
            Some(token) => quote(token),
        };
        Err(self.reader.error(at, format!("expected {wanted}, found {found}")).into())
    }
}

struct Matcher<'a, 'm> {
    text: &'a str,
    at: usize,
    is_strict: bool,
    arguments: &'a [Value],
    meter: &'a mut Meter<'m>,
    /// The farthest place where something was wanted in vain, and what. A list ends at its first
    /// such place, which is where the mistake is if the rest does not match either.
    miss: (usize, Option<String>),
}

fn is_word_part(ch: char) -> bool {
    ch.is_alphanumeric() || ch == '_'
}

impl<'a> Matcher<'a, '_> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_blanks(&mut self) {
        if !self.is_strict {
            let is_blank = |ch: char| ch.is_whitespace() || matches!(ch, '\u{200b}' | '\u{feff}');
            self.at = self.text.len() - self.rest().trim_start_matches(is_blank).len();
        }
    }

    fn missed(&mut self, wanted: impl FnOnce() -> String) {
        if self.at >= self.miss.0 {
            self.miss = (self.at, Some(wanted()));
        }
    }

    /// `follows` has each fixed text that may come after the pattern.
    fn pattern(&mut self, pattern: &Pattern, follows: &[&str]) -> Result<Option<Value>> {
        let (start, mut kept) = (self.at, Vec::with_capacity(pattern.names.len()));
        for (place, piece) in pattern.pieces.iter().enumerate() {
            let follows = match pattern.pieces.get(place + 1) {
                Some(Piece::Fixed(next)) => &[next.as_str()],
                Some(Piece::Hole { .. }) => &[][..],
                None => follows,
            };
            match piece {
                Piece::Fixed(fixed) if self.fixed(fixed) => {}
                Piece::Fixed(_) => return Ok(None),
                Piece::Hole { is_kept, hole } => {
                    let value = match hole {
                        Hole::One(field, argument) => self.field(*field, *argument, follows)?,
                        Hole::Many(item, between) => Some(self.list(item, between, follows)?),
                    };
                    let Some(value) = value else { return Ok(None) };
                    kept.extend(is_kept.then_some(value));
                }
            }
        }
        self.meter.spend((self.at - start) as u64 / 8 + 1)?;
        Ok(Some(match pattern.names.is_empty() {
            true => kept.pop().unwrap_or_else(|| self.text[start..self.at].into()),
            false => Value::record(&pattern.names, kept, self.meter)?,
        }))
    }

    fn fixed(&mut self, fixed: &str) -> bool {
        let missing = self.pass(fixed);
        if let Some(wanted) = missing {
            self.missed(|| wanted.split_whitespace().next().map_or("a blank".to_owned(), quote));
        }
        missing.is_none()
    }

    /// Passes over fixed text, or else returns what of it is missing. Unless the reading is strict,
    /// blanks count only where they part two words or numbers.
    fn pass<'f>(&mut self, fixed: &'f str) -> Option<&'f str> {
        let mut wanted = fixed;
        while let Some(first) = wanted.chars().next() {
            if first.is_whitespace() && !self.is_strict {
                let is_joined = self.text[..self.at].ends_with(is_word_part)
                    && self.rest().trim_start_matches('-').starts_with(is_word_part);
                if is_joined {
                    return Some(" ");
                }
                wanted = wanted.trim_start();
                continue;
            }
            self.skip_blanks();
            let word = wanted.find(|ch| !is_word_part(ch)).unwrap_or(wanted.len());
            let (piece, rest) = wanted.split_at(word.max(first.len_utf8()));
            if !self.rest().starts_with(piece) {
                return Some(if first.is_whitespace() { " " } else { wanted });
            }
            (self.at, wanted) = (self.at + piece.len(), rest);
        }
        None
    }

    /// Whether fixed text stands here, and is not just the start of a longer word.
    fn is_before(&mut self, fixed: &str) -> bool {
        let start = self.at;
        let is_there = !fixed.trim().is_empty() && self.pass(fixed).is_none();
        let is_cut = self.text[..self.at].ends_with(char::is_alphabetic)
            && self.rest().starts_with(char::is_alphabetic);
        self.at = start;
        is_there && !is_cut
    }

    fn list(&mut self, item: &Pattern, between: &str, follows: &[&str]) -> Result<Value> {
        let (mut items, between) = (Vec::new(), if between.is_empty() { " " } else { between });
        let after = [&[between], follows].concat();
        loop {
            let start = self.at;
            let is_over = follows.iter().any(|next| self.is_before(next));
            let goes_on = !is_over && (items.is_empty() || self.fixed(between));
            let next = if goes_on { self.pattern(item, &after)? } else { None };
            match next.filter(|_| self.at > start) {
                Some(next) => self.meter.push(&mut items, next)?,
                None => {
                    self.at = start;
                    return Value::list(items, self.meter);
                }
            }
        }
    }

    fn field(
        &mut self,
        field: Field,
        argument: Option<usize>,
        follows: &[&str],
    ) -> Result<Option<Value>> {
        self.skip_blanks();
        let (rest, allowed) = (self.rest(), argument.map(|place| &self.arguments[place]));
        let fits = |ch| allowed.map_or(is_word_part(ch), |alphabet| alphabet.chars().contains(&ch));
        let len = match field {
            Field::Int => {
                let digits = rest.strip_prefix(['-', '+']).unwrap_or(rest);
                rest.len() - digits.trim_start_matches(|ch: char| ch.is_ascii_digit()).len()
            }
            Field::Decimal => decimal_length(rest),
            Field::Word => rest.len() - rest.trim_start_matches(fits).len(),
            Field::Letter => {
                let fits = |&ch: &char| fits(ch) || (allowed.is_none() && !ch.is_whitespace());
                rest.chars().next().filter(fits).map_or(0, char::len_utf8)
            }
            Field::Text => self.text_before(follows)?,
        };
        let value = match (field, rest[..len].parse().map(Value::Int), allowed) {
            (Field::Int, Ok(number), Some(range)) => {
                range.position(&number, self.meter)?.map(|_| number)
            }
            (Field::Int, number, _) => number.ok(),
            (Field::Decimal, _, range) => Value::parse_decimal(&rest[..len])
                .filter(|number| range.is_none_or(|range| decimals::is_within(number, range))),
            _ => (len > 0).then(|| rest[..len].trim_end().into()),
        };
        let is_exact = |value: &Value| match field {
            _ if !self.is_strict => true,
            Field::Decimal => decimals::is_tidy(&rest[..len]),
            _ => value.to_string() == rest[..len],
        };
        let value = value.filter(is_exact);
        match value {
            Some(_) => self.at += len,
            None => self.missed(|| wanted(field, allowed)),
        }
        Ok(value)
    }

    /// The length of the text up to where one of `follows` first stands, or up to the end of the line.
    fn text_before(&mut self, follows: &[&str]) -> Result<usize> {
        let start = self.at;
        while let Some(next) = self.rest().chars().next().filter(|&next| next != '\n') {
            self.meter.spend(1)?;
            let ends = |fixed: &&str| match fixed.trim() {
                "" => next.is_whitespace(),
                _ => self.is_before(fixed),
            };
            if follows.iter().any(ends) {
                break;
            }
            let blanks = self.rest().len() - self.rest().trim_start_matches([' ', '\t']).len();
            self.at += blanks.max(next.len_utf8());
        }
        Ok(std::mem::replace(&mut self.at, start) - start)
    }
}

fn wanted(field: Field, allowed: Option<&Value>) -> String {
    match (field, allowed, allowed.and_then(bounds)) {
        (Field::Int, _, Some((least, most))) => format!("a whole number from {least} to {most}"),
        (Field::Int, None, _) => "a whole number of 64 bits".to_owned(),
        (Field::Decimal, range, _) => decimals::wanted(range),
        (Field::Word, None, _) => "a word".to_owned(),
        (Field::Word, Some(alphabet), _) => format!("a word of {}", alphabet.brief()),
        (Field::Text, ..) => "some text".to_owned(),
        (_, Some(allowed), _) => format!("one of {}", allowed.brief()),
        (Field::Letter, None, _) => "a character".to_owned(),
    }
}
