use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use xxhash_rust::xxh3::xxh3_128;

use super::{Place, Room, Source, quote};
use crate::Error;

/// The bytes of text that are read between two looks at the limits.
const STRIDE: usize = 1 << 14;

/// A piece of the text, and where it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Token<'a> {
    /// The characters.
    pub text: &'a str,
    /// The byte offset of the first, for [`Reader::error`].
    pub offset: usize,
}

/// A cursor over a [`Source`]. Clone it to look ahead.
///
/// A tolerant reader skips any blank space before a token. A strict one wants exactly one space
/// between the tokens of a line, every line ended where [`end_line`](Self::end_line) says, and
/// characters exactly as the alphabet has them.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    source: &'a Source,
    pub(super) offset: usize,
    strict: bool,
    notes: Vec<String>,
    digest: u128,
    files: Vec<PathBuf>,
    room: &'a dyn Room,
    /// The offset of the last look at the limits.
    looked: usize,
}

#[inline]
pub(super) fn is_blank(ch: char) -> bool {
    !ch.is_ascii_graphic() && (ch.is_whitespace() || matches!(ch, '\u{200b}' | '\u{feff}'))
}

/// Whether the text of a number is surely the one that it would be written as.
#[inline]
fn is_usual(number: &str) -> bool {
    let digits = number.strip_prefix('-').unwrap_or(number);
    (number == "0" || !digits.starts_with('0'))
        && digits.len() < 8
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a> Reader<'a> {
    pub(super) fn new(source: &'a Source, strict: bool, room: &'a dyn Room) -> Self {
        let (notes, files) = (Vec::new(), Vec::new());
        Self { source, offset: 0, strict, notes, digest: 0, files, room, looked: 0 }
    }

    /// The limits of this reading, for whatever takes much memory or opens another file. Reading
    /// tokens, numbers and rows looks at them unasked.
    pub fn room(&self) -> &'a dyn Room {
        self.room
    }

    /// Looks at the limits, if enough has been read since the last time. Only a format that is read
    /// by [lines](Self::line) alone needs to call it.
    #[inline]
    pub fn check_limits(&mut self) -> Result<(), Error> {
        if self.offset < self.looked + STRIDE {
            return Ok(());
        }
        self.looked = self.offset;
        self.room.check(0)
    }

    /// The file being read.
    pub fn source(&self) -> &'a Source {
        self.source
    }

    /// Whether the statement's exact format and bounds are to be enforced.
    pub fn is_strict(&self) -> bool {
        self.strict
    }

    /// The statement's bounds if the reader is strict, and otherwise the product's.
    pub fn bounds<T>(
        &self,
        statement: RangeInclusive<T>,
        product: RangeInclusive<T>,
    ) -> RangeInclusive<T> {
        if self.strict { statement } else { product }
    }

    /// The offset of the next token, or else of the end of the last.
    pub fn offset(&self) -> usize {
        let end = || self.source.text().trim_end_matches(is_blank).len();
        self.peek().map_or_else(end, |token| token.offset)
    }

    /// An error at a byte offset of the source.
    pub fn error(&self, offset: usize, message: impl Display) -> Error {
        self.source.place(offset).error(message)
    }

    /// An error that says what was expected, and finds the next token instead.
    pub fn expected(&self, what: impl Display) -> Error {
        let found = match self.peek() {
            Some(token) => quote(token.text),
            None if self.offset() == 0 => "an empty file".to_owned(),
            None => "the end of the file".to_owned(),
        };
        self.error(self.offset(), format!("expected {what}, found {found}"))
    }

    /// Tells the user how something doubtful was read.
    pub fn note(&mut self, offset: usize, message: impl Display) {
        self.note_at(&self.source.place(offset), message);
    }

    /// As [`note`](Self::note), about a place in another file, such as the spec.
    pub fn note_at(&mut self, place: &Place, message: impl Display) {
        self.notes.push(format!("{place}: {message}"));
    }

    /// The next run of characters that are not blank, which stays unread.
    pub fn peek(&self) -> Option<Token<'a>> {
        let rest = self.rest().trim_start_matches(is_blank);
        let text = rest.split(is_blank).next().filter(|text| !text.is_empty())?;
        Some(Token { text, offset: self.source.text().len() - rest.len() })
    }

    /// Reads the next run of characters that are not blank. `what` names it in errors.
    pub fn token(&mut self, what: &str) -> Result<Token<'a>, Error> {
        let token = self.peek().ok_or_else(|| self.expected(what))?;
        self.take(token)?;
        self.include(token.text.as_bytes());
        Ok(token)
    }

    /// Reads a whole number within `range`, and a comma after it. `what` names it in errors.
    pub fn number<T>(&mut self, what: &str, range: RangeInclusive<T>) -> Result<T, Error>
    where
        T: FromStr + PartialOrd + Display,
    {
        let wanted =
            || format!("{what} (a whole number from {} to {})", range.start(), range.end());
        let rest = self.rest().trim_start_matches(is_blank);
        let ends = |ch| is_blank(ch) || (ch == ',' && !self.strict);
        let text = rest.split(ends).next().unwrap_or_default();
        let value = text.parse().ok().filter(|value| range.contains(value));
        let value = value.filter(|value| !self.strict || value.to_string() == text);
        let value = value.ok_or_else(|| self.expected(wanted()))?;
        self.take(Token { text, offset: self.source.text().len() - rest.len() })?;
        match is_usual(text) {
            true => self.include(text.as_bytes()),
            false => self.include(value.to_string().as_bytes()),
        }
        if let Some(after) = self.rest_of_blanks().strip_prefix(',').filter(|_| !self.strict) {
            self.offset = self.source.text().len() - after.len();
        }
        Ok(value)
    }

    /// Whether the current line has no more tokens.
    #[inline]
    pub fn at_line_end(&self) -> bool {
        self.rest_of_blanks().chars().next().is_none_or(|ch| ch == '\n')
    }

    /// Moves to the next line.
    ///
    /// # Errors
    /// If a token is left on this one.
    pub fn end_line(&mut self) -> Result<(), Error> {
        if !self.at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        if self.strict && !self.rest().starts_with('\n') {
            return Err(self.not_strict("a line end"));
        }
        self.take_line();
        Ok(())
    }

    /// Reads the rest of the next line that is not blank, trimmed at both ends.
    pub fn line(&mut self) -> Option<Token<'a>> {
        self.offset = self.source.text().len() - self.rest().trim_start_matches(is_blank).len();
        let line = self.take_line()?;
        let text = line.text.trim_end_matches(is_blank);
        self.include(text.as_bytes());
        Some(Token { text, ..line })
    }

    /// Reads the rest of the current line as it stands, for formats in which space has a meaning.
    pub fn raw_line(&mut self) -> Option<Token<'a>> {
        self.take_line().inspect(|line| self.include(line.text.as_bytes()))
    }

    /// A [fingerprint](super::fingerprint) of the numbers, tokens, rows and lines read so far, which
    /// does not change with the forms that are forgiven. Saved tables know their input by it and by
    /// the [layout](Source::layout).
    pub fn fingerprint(&self) -> String {
        format!("{:032x}", self.digest)
    }

    /// Adds to the [fingerprint](Self::fingerprint) something else that the instances depend on,
    /// such as a file that the input names.
    pub fn include(&mut self, bytes: &[u8]) {
        self.digest =
            xxh3_128([self.digest, xxh3_128(bytes)].map(u128::to_le_bytes).as_flattened());
    }

    /// Reads another file that the input names, as its [room](Self::room) allows, and
    /// [depends on](Self::depend_on) it.
    pub fn open(&mut self, file: PathBuf) -> Result<Source, Error> {
        self.room.open(&file, self.room).inspect(|_| self.depend_on(file))
    }

    /// Tells that the input names another file, which the command line then never writes over.
    pub fn depend_on(&mut self, file: PathBuf) {
        self.files.push(file);
    }

    /// The files that the input [depends on](Self::depend_on).
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub(super) fn take_line(&mut self) -> Option<Token<'a>> {
        let rest = Some(self.rest()).filter(|rest| !rest.is_empty())?;
        let end = memchr::memchr(b'\n', rest.as_bytes());
        let line = Token { text: &rest[..end.unwrap_or(rest.len())], offset: self.offset };
        self.offset += end.map_or(rest.len(), |end| end + 1);
        Some(line)
    }

    /// Checks that nothing is left.
    pub fn end(&mut self) -> Result<(), Error> {
        if self.peek().is_some() {
            return Err(self.expected("the end of the file"));
        }
        if self.strict && !self.at_line_start() {
            self.end_line()?;
        }
        if self.strict && !self.rest().is_empty() {
            return Err(self.not_strict("the end of the file"));
        }
        Ok(())
    }

    pub(super) fn into_notes(self) -> Vec<String> {
        self.notes
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a str {
        &self.source.text()[self.offset..]
    }

    pub(super) fn at_line_start(&self) -> bool {
        self.offset == 0 || self.source.text().as_bytes()[self.offset - 1] == b'\n'
    }

    /// The text after the blanks of the current line.
    #[inline]
    fn rest_of_blanks(&self) -> &'a str {
        self.rest().trim_start_matches(|ch| ch != '\n' && is_blank(ch))
    }

    #[inline]
    fn take(&mut self, token: Token<'a>) -> Result<(), Error> {
        if self.strict {
            if !self.at_line_start() {
                if !self.rest().starts_with(' ') {
                    return Err(self.not_strict("one space"));
                }
                self.offset += 1;
            }
            if self.offset != token.offset {
                return Err(self.not_strict(&quote(token.text)));
            }
        }
        self.offset = token.offset + token.text.len();
        self.check_limits()
    }

    pub(super) fn not_strict(&self, expected: &str) -> Error {
        let found = match self.rest().chars().next() {
            None => "the end of the file".to_owned(),
            Some('\n') => "a line end".to_owned(),
            Some(' ') => "a space".to_owned(),
            Some(ch) => quote(&ch.to_string()),
        };
        self.error(self.offset, format!("strict format: expected {expected}, found {found}"))
    }
}
