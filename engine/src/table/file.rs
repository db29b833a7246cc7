//! The file of tables. `docs/tables.md` gives the format, which every later release must open.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::blocks::{Blocks, RECORDS};
use super::cache::lock;
use super::probe::Probe;
use super::section::Section;
use super::{Body, DepthCount, TableData, TableInfo, Tabled, Tables, proof};
use crate::files::write_whole;
use crate::limits::Meter;
use crate::text::quote;
use crate::{Error, Solver, Stats, Store, Value, sys};

const MAGIC: &[u8; 8] = b"STATEWAV";
const VALUES: [Option<Value>; 4] = [None, Some(Value::Win), Some(Value::Loss), Some(Value::Draw)];

/// What is in a file, or will be.
pub(super) struct Contents {
    rules: String,
    /// Whether it was read from a file, and so takes no more tables.
    pub is_opened: bool,
    sections: Mutex<BTreeMap<String, Arc<Section>>>,
    /// The identities whose tables are to be tested before they are used.
    doubted: Mutex<BTreeSet<String>>,
}

impl Contents {
    /// Keeps a table that has just been built, to be saved.
    pub fn add(
        &self,
        identity: &str,
        table: &TableData,
        problem: &dyn Tabled,
        meter: &mut Meter<'_>,
    ) -> Result<(), Error> {
        let section = Section::new(identity, table, problem, meter)?;
        lock(&self.sections).insert(identity.to_owned(), Arc::new(section));
        Ok(())
    }

    /// The table that an opened file has for a problem.
    pub fn table(
        &self,
        identity: &str,
        problem: &dyn Tabled,
        meter: &mut Meter<'_>,
    ) -> Result<TableData, Error> {
        let section = self.find(identity, problem)?;
        let store = Some(if section.keys.is_some() { Store::Packed } else { Store::Dense });
        let table = TableData {
            symmetric: section.info.is_symmetric,
            complete: section.info.is_complete,
            horizon: None,
            stats: Stats { solver: Solver::Retrograde, store, ..Stats::default() },
            body: Body::Saved(Arc::clone(&section)),
        };
        let is_doubted = lock(&self.doubted).contains(identity);
        let problem = problem.with_symmetry(table.symmetric);
        if is_doubted && !proof::holds(&mut Probe::new(&table, &*problem), &section, meter)? {
            let why = "the file's table was made for other rules or another input";
            return Err(Error::NotCovered(why.to_owned()));
        }
        Ok(table)
    }

    fn find(&self, identity: &str, problem: &dyn Tabled) -> Result<Arc<Section>, Error> {
        let name = quote(identity);
        match lock(&self.sections).get(identity) {
            Some(section) if section.fits(problem) => Ok(Arc::clone(section)),
            Some(_) => Err(Error::File(format!("the table {name} was made for other rules"))),
            None => Err(Error::NotCovered(format!("the file holds no table for {name}"))),
        }
    }
}

impl Tables {
    /// The version of the format that [`save`](Self::save) writes.
    pub const FORMAT: u64 = 1;

    /// An empty collection that can be [saved](Self::save). `rules` names the puzzle, so that whoever
    /// opens the file can tell what it is for.
    pub fn for_saving(rules: &str) -> Self {
        let (rules, sections, doubted) = (rules.to_owned(), Mutex::default(), Mutex::default());
        Self::of(Contents { rules, is_opened: false, sections, doubted })
    }

    /// Opens a file that was saved for `rules`. The collection builds nothing: what the file lacks is
    /// [not covered](Error::NotCovered).
    ///
    /// # Errors
    /// [`Error::File`] if it is no table file, of a later format, cut short, altered, or made for
    /// other rules.
    pub fn open(path: impl AsRef<Path>, rules: &str) -> Result<Self, Error> {
        let contents = Self::load(path.as_ref())?;
        if contents.rules != rules {
            let (path, found, rules) =
                (path.as_ref().display(), quote(&contents.rules), quote(rules));
            return Err(Error::File(format!(
                "cannot use {path}: the table is of other rules: it was made for {found}, not for {rules}"
            )));
        }
        Ok(Self::of(contents))
    }

    /// Says that an opened file's table of this identity may be that of another problem. Before it is
    /// used, it is tested against the problem's moves in every state that the starts reach, which
    /// takes about as long as a search through them. If it fails, the problem is
    /// [not covered](Error::NotCovered).
    pub fn doubt(&self, identity: &str) {
        if let Some(file) = &self.file {
            lock(&file.doubted).insert(identity.to_owned());
        }
    }

    /// The rules that a file was saved for, and what its tables hold.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn describe(path: impl AsRef<Path>) -> Result<(String, Vec<TableInfo>), Error> {
        Self::load(path.as_ref())
            .map(|contents| (contents.rules.clone(), Self::of(contents).saved()))
    }

    fn load(path: &Path) -> Result<Contents, Error> {
        let refuse = |why: &str| Error::File(format!("cannot use {}: {why}", path.display()));
        if std::fs::metadata(path).is_ok_and(|file| !file.is_file()) {
            return Err(refuse("it is not a file"));
        }
        let bytes = Arc::new(read(path).map_err(|error| refuse(&error.to_string()))?);
        let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| refuse("it is not a table file"))?;
        let is_whole =
            |&(body, sum): &(&[u8], &[u8; 4])| crc32fast::hash(body).to_le_bytes() == *sum;
        let damaged = || refuse("the table is cut short or altered (its checksum does not match)");
        bytes.split_last_chunk().filter(is_whole).ok_or_else(damaged)?;
        let mut input = Input { rest: &rest[..rest.len().saturating_sub(4)], file: &bytes };
        match input.number() {
            Some(Self::FORMAT) => input.contents().ok_or_else(|| refuse("the table is malformed")),
            Some(format) => Err(refuse(&format!("table format {format} needs a later release"))),
            None => Err(damaged()),
        }
    }

    /// Writes every table of a collection made [for saving](Self::for_saving), whole or not at all.
    ///
    /// # Errors
    /// [`Error::File`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let unsavable = || Error::File("these tables were not made for saving".to_owned());
        let contents = self.file.as_ref().ok_or_else(unsavable)?;
        let (mut output, sections) = (Output(MAGIC.to_vec()), lock(&contents.sections));
        output.numbers([Self::FORMAT]);
        output.bytes(contents.rules.as_bytes());
        output.numbers([sections.len() as u64]);
        sections.values().for_each(|section| output.section(section));
        let Output(mut bytes) = output;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        write_whole(path, &bytes)
    }

    /// Describes the tables that are, or will be, in the file.
    pub fn saved(&self) -> Vec<TableInfo> {
        let infos =
            |file: &Arc<Contents>| lock(&file.sections).values().map(|s| s.info.clone()).collect();
        self.file.as_ref().map(infos).unwrap_or_default()
    }

    fn of(contents: Contents) -> Self {
        let mut tables = Self::new();
        tables.file = Some(Arc::new(contents));
        tables
    }
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    sys::reserve(&mut bytes, file.metadata()?.len() as usize);
    file.read_to_end(&mut bytes).map(|_| bytes)
}

struct Output(Vec<u8>);

impl Output {
    fn numbers<const N: usize>(&mut self, numbers: [u64; N]) {
        self.0.extend(numbers.into_iter().flat_map(u64::to_le_bytes));
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.numbers([bytes.len() as u64]);
        self.0.extend_from_slice(bytes);
    }

    fn count(&mut self, count: &DepthCount) {
        let value = VALUES.iter().position(|&value| value == count.value).unwrap_or(0);
        self.numbers([value as u64, count.depth.unwrap_or(u64::MAX), count.states]);
    }

    fn section(&mut self, Section { info, keys, entries }: &Section) {
        self.bytes(info.identity.as_bytes());
        self.numbers([info.is_game, info.is_complete, info.is_symmetric].map(u64::from));
        let key_bytes = keys.as_ref().map_or(0, |keys| keys.width as u64);
        self.numbers([info.entries, info.entry_bytes, key_bytes]);
        self.numbers([info.longest.is_some().into()]);
        if let Some((count, state)) = &info.longest {
            self.count(count);
            self.bytes(state.as_bytes());
        }
        self.numbers([info.depths_per_count, info.counts.len() as u64]);
        info.counts.iter().for_each(|count| self.count(count));
        keys.iter().chain([entries]).flat_map(Blocks::compressed).for_each(|b| self.bytes(b));
    }
}

/// Every item read takes at least eight bytes, so no count in a file can outrun its size.
struct Input<'a> {
    /// What is left before the checksum.
    rest: &'a [u8],
    file: &'a Arc<Vec<u8>>,
}

impl<'a> Input<'a> {
    fn number(&mut self) -> Option<u64> {
        let (number, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(u64::from_le_bytes(*number))
    }

    fn size(&mut self) -> Option<usize> {
        self.number()?.try_into().ok()
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let len = self.size()?;
        self.rest.split_off(..len)
    }

    fn text(&mut self) -> Option<String> {
        str::from_utf8(self.bytes()?).ok().map(str::to_owned)
    }

    fn blocks(&mut self, width: usize, len: usize) -> Option<Blocks> {
        let file = self.file;
        let place = |_| {
            let (len, end) = (self.bytes()?.len(), file.len() - 4 - self.rest.len());
            Some(end - len..end)
        };
        let places = (0..len.div_ceil(RECORDS)).map(place).collect::<Option<_>>()?;
        Some(Blocks::new(width, len, Arc::clone(file), places))
    }

    fn count(&mut self) -> Option<DepthCount> {
        let (value, depth) = (*VALUES.get(self.size()?)?, self.number()?);
        Some(DepthCount {
            value,
            depth: (depth != u64::MAX).then_some(depth),
            states: self.number()?,
        })
    }

    fn section(&mut self) -> Option<Section> {
        let identity = self.text()?;
        let [is_game, is_complete, is_symmetric] = [(); 3].map(|()| self.number() == Some(1));
        let (len, width, key_bytes) = (self.size()?, self.size()?, self.size()?);
        let info = TableInfo {
            identity,
            is_game,
            is_complete,
            is_symmetric,
            entries: len as u64,
            entry_bytes: [1, 2, 4, 8].contains(&width).then_some(width as u64)?,
            longest: if self.number()? == 0 { None } else { Some((self.count()?, self.text()?)) },
            depths_per_count: self.number()?,
            counts: (0..self.number()?).map(|_| self.count()).collect::<Option<_>>()?,
        };
        let keys = if key_bytes == 0 { None } else { Some(self.blocks(key_bytes, len)?) };
        Some(Section { info, keys, entries: self.blocks(width, len)? })
    }

    fn contents(&mut self) -> Option<Contents> {
        let (rules, count) = (self.text()?, self.number()?);
        let mut sections = BTreeMap::new();
        for _ in 0..count {
            let section = self.section()?;
            sections.insert(section.info.identity.clone(), Arc::new(section));
        }
        self.rest.is_empty().then(|| Contents {
            rules,
            is_opened: true,
            sections: Mutex::new(sections),
            doubted: Mutex::default(),
        })
    }
}
