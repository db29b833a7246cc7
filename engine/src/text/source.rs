use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1251};

use super::{Place, Reader, quote, title};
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
    /// Where the first letter is that was guessed to be in Windows-1251.
    guess: Option<usize>,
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
        Self { name: name.into(), path: None, text, repair, guess: None }
    }

    /// Reads a file, as [`Source::load`] does.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
        let size = file.metadata().map_or(0, |file| file.len());
        Ok(Self { path: Some(path.to_owned()), ..Self::decode(name, file, size)? })
    }

    /// Reads UTF-8, UTF-16 with a byte-order mark, or failing those Windows-1251, of which
    /// [`note`](Self::note) tells.
    ///
    /// # Errors
    /// If the stream fails or holds binary data, or belies its byte-order mark.
    pub fn load(name: impl Into<String>, stream: impl Read) -> Result<Self, Error> {
        Self::decode(name.into(), stream, 0)
    }

    fn decode(name: String, mut stream: impl Read, likely_size: u64) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let failed = |error| unreadable(&name, &error);
        stream.by_ref().take(PROBE).read_to_end(&mut bytes).map_err(failed)?;
        let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
        let is_wide = marked.is_some_and(|encoding| encoding != UTF_8);
        if bytes.len() as u64 == PROBE && (is_wide || !bytes.contains(&0)) {
            sys::reserve(&mut bytes, likely_size as usize);
            stream.read_to_end(&mut bytes).map_err(failed)?;
        }
        let mut source = match String::from_utf8(bytes) {
            Ok(text) => Self::new(name, text),
            Err(other) => {
                let encoding = marked.unwrap_or(WINDOWS_1251);
                let (text, is_broken) = encoding.decode_without_bom_handling(other.as_bytes());
                let source = Self::new(name, text);
                if is_broken {
                    let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
                    let message = format!("expected {}, found broken bytes", encoding.name());
                    return Err(source.place(at).error(message));
                }
                let guess = source.text.find(|ch: char| !ch.is_ascii());
                Self { guess: guess.filter(|_| marked.is_none()), ..source }
            }
        };
        if let Some(at) = memchr::memchr(0, source.text.as_bytes()) {
            return Err(source.place(at).error("expected text, found binary data (a NUL byte)"));
        }
        source.repair = source.guess.map(|at| (at, "bytes that are not UTF-8")).or(source.repair);
        Ok(source)
    }

    /// What the user should know of how the bytes were decoded. [`read`](Self::read) gives it too.
    pub fn note(&self) -> Option<String> {
        let place = self.place(self.guess?);
        Some(format!("{place}: this is not UTF-8, so it was read as Windows-1251"))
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
        if let Some((offset, what)) = self.repair.filter(|_| strict) {
            return Err(self.place(offset).error(format!("strict format: found {what}")));
        }
        let attempt = |mut reader: Reader<'_>| {
            let value = parse(&mut reader)?;
            reader.end()?;
            Ok((value, self.note().into_iter().chain(reader.into_notes()).collect()))
        };
        let error = match attempt(Reader::new(self, 0, strict)) {
            Err(error) if !strict => error,
            result => return result,
        };
        let mut below = self.reader();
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
            attempt(Self { path: self.path.clone(), ..doubled }.reader()).is_ok()
        };
        if is_heading || !takes_more() { Ok(read) } else { Err(error) }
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
