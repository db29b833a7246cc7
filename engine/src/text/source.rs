use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::reader::is_blank;
use super::{Place, Reader, quote};
use crate::{Error, sys};

/// Bytes looked at before the rest is read, so that an endless binary stream is refused at once.
const PROBE: u64 = 4096;

/// A text file, decoded: its line ends are `\n`, and it has no byte-order mark or final Ctrl-Z.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    path: Option<PathBuf>,
    text: String,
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
            text = text.replace("\r\n", "\n").replace('\r', "\n");
            repair.get_or_insert((offset, "a carriage return"));
        }
        if let Some(kept) = text.trim_end().strip_suffix('\u{1a}').map(str::len) {
            text.truncate(kept);
            repair.get_or_insert((kept, "a Ctrl-Z"));
        }
        Self { name: name.into(), path: None, text, repair }
    }

    /// Reads a file, as [`Source::load`] does.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
        let size = file.metadata().map_or(0, |file| file.len());
        Ok(Self { path: Some(path.to_owned()), ..Self::decode(name, file, size)? })
    }

    /// Reads UTF-8, UTF-16 with a byte-order mark, or failing those Windows-1251.
    ///
    /// # Errors
    /// If the stream fails or holds binary data.
    pub fn load(name: impl Into<String>, stream: impl Read) -> Result<Self, Error> {
        Self::decode(name.into(), stream, 0)
    }

    fn decode(name: String, mut stream: impl Read, likely_size: u64) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let failed = |error| unreadable(&name, &error);
        stream.by_ref().take(PROBE).read_to_end(&mut bytes).map_err(failed)?;
        let unit: Option<fn([u8; 2]) -> u16> = match bytes[..] {
            [0xff, 0xfe, ..] => Some(u16::from_le_bytes),
            [0xfe, 0xff, ..] => Some(u16::from_be_bytes),
            _ => None,
        };
        if bytes.len() as u64 == PROBE && (unit.is_some() || !bytes.contains(&0)) {
            sys::reserve(&mut bytes, likely_size as usize);
            stream.read_to_end(&mut bytes).map_err(failed)?;
        }
        let text = match unit {
            Some(unit) => utf16(&bytes, unit),
            None => String::from_utf8(bytes)
                .unwrap_or_else(|error| error.as_bytes().iter().map(windows_1251).collect()),
        };
        let source = Self::new(name, text);
        match memchr::memchr(0, source.text.as_bytes()) {
            Some(at) => {
                Err(source.place(at).error("expected text, found binary data (a NUL byte)"))
            }
            None => Ok(source),
        }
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
        Reader::new(self, 0, false)
    }

    /// Reads the whole text with `parse`, and returns its result with notes for the user.
    ///
    /// If `parse` fails on a first line that looks like a title, it is run again below that line.
    /// With `strict`, nothing is forgiven: see [`Reader`].
    ///
    /// # Errors
    /// Those of `parse`, or one for text that it leaves unread.
    pub fn read<T>(
        &self,
        strict: bool,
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
        let error = match attempt(Reader::new(self, 0, strict)) {
            Err(error) if !strict => error,
            result => return result,
        };
        let mut below = self.reader();
        let Some(title) = below.line().filter(|line| is_title(line.text)) else {
            return Err(error);
        };
        let Some(data) = below.peek() else { return Err(error) };
        if line_of(&error) != Some(self.place(title.offset).line()) {
            return Err(error);
        }
        below.note(title.offset, format!("skipped the title line {}", quote(title.text)));
        // If the next line is no start of an input either, the first was a broken one, not a title.
        let data_line = self.place(data.offset).line();
        attempt(below)
            .map_err(|later| if line_of(&later) == Some(data_line) { error } else { later })
    }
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

/// Whether a line starts with a word, as `Input 1`, `# Example:` and `input.txt` do.
fn is_title(line: &str) -> bool {
    let line = line.trim_start_matches(|ch| is_blank(ch) || matches!(ch, '#' | ';' | '/' | '"'));
    let first = line.split(is_blank).next().unwrap_or_default().to_lowercase();
    let first = first.trim_end_matches(|ch: char| !ch.is_alphabetic());
    let word = [".txt", ".in"].iter().find_map(|end| first.strip_suffix(end)).unwrap_or(first);
    (3..=20).contains(&word.chars().count()) && word.chars().all(char::is_alphabetic)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let (pairs, odd) = bytes.as_chunks();
    char::decode_utf16(pairs.iter().copied().map(unit))
        .map(|ch| ch.unwrap_or(char::REPLACEMENT_CHARACTER))
        .chain(odd.iter().map(|_| char::REPLACEMENT_CHARACTER))
        .collect()
}

/// The letters of Windows-1251, and the punctuation that pasted statements hold.
fn windows_1251(&byte: &u8) -> char {
    match byte {
        0..=0x7f | 0xa0 => char::from(byte),
        0x85 => '…',
        0xa8 => 'Ё',
        0xb8 => 'ё',
        0xb9 => '№',
        0xc0.. => char::from_u32(0x350 + u32::from(byte)).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    }
}
