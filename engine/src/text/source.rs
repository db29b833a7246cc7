use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::UTF_8;
use xxhash_rust::xxh3::Xxh3Default;

use super::reader::is_blank;
use super::room::{Room, Unlimited};
use super::{Place, Reader, quote, title};
use crate::{Error, sys};

/// The bytes of a stream that are read between two looks at the limits.
const CHUNK: u64 = 1 << 20;
/// No text has so many NUL bytes in a row, not even in UTF-16.
const BINARY: [u8; 4] = [0; 4];

/// A text file, decoded: its line ends are `\n`, and it has no byte-order mark or final Ctrl-Z.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    path: Option<PathBuf>,
    /// Clones share it.
    text: Arc<String>,
    /// The first thing that decoding forgave, and where.
    repair: Option<(usize, &'static str)>,
}

impl Source {
    /// Takes text that is already in memory. `name` stands for the file in messages.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let (mut text, mut repair) = (text.into(), None);
        if text.starts_with('\u{feff}') {
            text.remove(0);
            repair = Some((0, "a byte-order mark"));
        }
        if let Some(offset) = memchr::memchr(b'\r', text.as_bytes()) {
            text = with_plain_line_ends(text);
            repair.get_or_insert((offset, "a carriage return"));
        }
        if let Some(kept) = text.trim_end().strip_suffix('\u{1a}').map(str::len) {
            text.truncate(kept);
            repair.get_or_insert((kept, "a Ctrl-Z"));
        }
        Self { name: name.into(), path: None, text: text.into(), repair }
    }

    /// Reads a file, as [`Source::load`] does.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_within(path.as_ref(), &Unlimited)
    }

    /// As [`open`](Self::open), within the limits of a [`Search`](crate::Search).
    pub fn open_within(path: &Path, room: &dyn Room) -> Result<Self, Error> {
        let name = path.display().to_string();
        let mut file = File::open(path).map_err(|error| unreadable(&name, &error))?;
        let size = file.metadata().map_or(0, |file| file.len());
        let bytes = read_bytes(&name, &mut file, size, room)?;
        Ok(Self { path: Some(path.to_owned()), ..Self::decode(name, bytes, room)? })
    }

    /// Reads UTF-8, or the UTF-16 that a byte-order mark announces.
    ///
    /// # Errors
    /// If the stream fails, or holds binary data or text in any other encoding.
    pub fn load(name: impl Into<String>, stream: impl Read) -> Result<Self, Error> {
        Self::load_within(name, stream, &Unlimited)
    }

    /// As [`load`](Self::load), within the limits of a [`Search`](crate::Search).
    pub fn load_within(
        name: impl Into<String>,
        mut stream: impl Read,
        room: &dyn Room,
    ) -> Result<Self, Error> {
        let name = name.into();
        let bytes = read_bytes(&name, &mut stream, 0, room)?;
        Self::decode(name, bytes, room)
    }

    fn decode(name: String, bytes: Vec<u8>, room: &dyn Room) -> Result<Self, Error> {
        let (source, broken) = match String::from_utf8(bytes) {
            Ok(text) => (Self::new(name, text), None),
            Err(other) => {
                room.check(other.as_bytes().len() as u64 * 3 / 2)?;
                let (text, encoding, is_broken) = UTF_8.decode(other.as_bytes());
                let repair = Some((0, "a byte-order mark"));
                (Self { repair, ..Self::new(name, text) }, is_broken.then_some(encoding.name()))
            }
        };
        if let Some(at) = memchr::memchr(0, source.text.as_bytes()) {
            return Err(source.place(at).error("expected text, found binary data (a NUL byte)"));
        }
        let Some(encoding) = broken else { return Ok(source) };
        let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        Err(source.place(at).error(format!(
            "expected {encoding}, found other bytes; save the file as UTF-8, or convert it with \
             `iconv -f ENCODING -t UTF-8`, where ENCODING is its own, such as CP1251 or LATIN1"
        )))
    }

    /// The name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where the file is, if it was opened by path.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The decoded text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The place of a byte offset in [`text`](Self::text). It takes time linear in the offset.
    pub fn place(&self, offset: usize) -> Place {
        Place::new(&self.name, &self.text, offset)
    }

    /// A tolerant reader at the start of the text.
    pub fn reader(&self) -> Reader<'_> {
        Reader::new(self, false, &Unlimited)
    }

    /// A fingerprint of where the lines and the blocks of lines end, counted in words and numbers.
    /// With a [reader's](Reader::fingerprint), it tells apart the same items divided otherwise.
    pub fn layout(&self) -> String {
        let lines = self.text.trim_matches(is_blank).lines();
        let items = |line: &str| {
            line.split(|ch| is_blank(ch) || ch == ',').filter(|item| !item.is_empty()).count()
        };
        let (mut hasher, mut above) = (Xxh3Default::new(), 0);
        for count in
            lines.map(items).filter(|&count| std::mem::replace(&mut above, count) + count > 0)
        {
            hasher.update(&(count as u64).to_le_bytes());
        }
        format!("{:032x}", hasher.digest128())
    }

    /// Reads the whole text with `parse`, and returns its result with notes for the user.
    ///
    /// If `parse` fails on the first line, that line is skipped if it is a plain heading such as
    /// `Input 1`, or if it stands above counts that leave no room for one more line of data.
    /// With `strict`, nothing is forgiven: see [`Reader`].
    ///
    /// # Errors
    /// Those of `parse`, or one for text that it leaves unread.
    pub fn read<T>(
        &self,
        strict: bool,
        parse: impl Fn(&mut Reader<'_>) -> Result<T, Error>,
    ) -> Result<(T, Vec<String>), Error> {
        self.read_within(strict, &Unlimited, parse)
    }

    /// As [`read`](Self::read), within the limits of a [`Search`](crate::Search), which the reader
    /// looks at as it goes.
    pub fn read_within<T>(
        &self,
        strict: bool,
        room: &dyn Room,
        parse: impl Fn(&mut Reader<'_>) -> Result<T, Error>,
    ) -> Result<(T, Vec<String>), Error> {
        if let Some((offset, what)) = self.repair.filter(|_| strict) {
            return Err(self.place(offset).error(format!("strict format: found {what}")));
        }
        let attempt = |mut reader: Reader<'_>| {
            let value = parse(&mut reader)?;
            reader.end()?;
            Ok((value, reader.into_notes()))
        };
        let error = match attempt(Reader::new(self, strict, room)) {
            Err(error) if !strict => error,
            result => return result,
        };
        let mut below = Reader::new(self, false, room);
        let Some((first, data)) = below.line().zip(below.clone().line()) else { return Err(error) };
        let is_heading = title::is_heading(first.text);
        if line_of(&error) != Some(self.place(first.offset).line())
            || !(is_heading || title::may_head_counts(first.text, data.text))
        {
            return Err(error);
        }
        below.note(first.offset, format!("skipped the title line {}", quote(first.text)));
        // If the next line is no start of an input either, the first was a broken one, not a title.
        let data_line = self.place(data.offset).line();
        let read = match attempt(below) {
            Err(later) if line_of(&later) == Some(data_line) => return Err(error),
            result => result?,
        };
        // A format that would take a line of data in the title's place confirms nothing.
        let takes_more = || {
            let doubled = Self::new("", format!("{}\n{}", data.text, &self.text[data.offset..]));
            attempt(Reader::new(&Self { path: self.path.clone(), ..doubled }, false, room)).is_ok()
        };
        if is_heading || !takes_more() { Ok(read) } else { Err(error) }
    }
}

/// All of a stream, or as much as shows that it is binary, since such a one may be endless.
fn read_bytes(
    name: &str,
    stream: &mut dyn Read,
    likely_size: u64,
    room: &dyn Room,
) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    loop {
        let start = bytes.len();
        let read = stream.take(CHUNK).read_to_end(&mut bytes);
        let read = read.map_err(|error| unreadable(name, &error))?;
        if (read as u64) < CHUNK || memchr::memmem::find(&bytes[start..], &BINARY).is_some() {
            return Ok(bytes);
        }
        let rest = likely_size.saturating_sub(bytes.len() as u64);
        room.check(rest.max(CHUNK))?;
        if start == 0 {
            sys::reserve(&mut bytes, rest as usize);
        }
    }
}

/// Makes every line end a `\n`, without a second copy of the text.
fn with_plain_line_ends(text: String) -> String {
    let (mut bytes, mut previous) = (text.into_bytes(), 0);
    bytes.retain_mut(|byte| {
        let is_second = (std::mem::replace(&mut previous, *byte), *byte) == (b'\r', b'\n');
        *byte = if *byte == b'\r' { b'\n' } else { *byte };
        !is_second
    });
    String::from_utf8(bytes).expect("only ASCII was changed")
}

fn unreadable(name: &str, error: &std::io::Error) -> Error {
    Error::File(format!("cannot read {}: {error}", name.escape_debug()))
}

fn line_of(error: &Error) -> Option<usize> {
    match error {
        Error::Input { place: Some(place), .. } => Some(place.line()),
        _ => None,
    }
}
