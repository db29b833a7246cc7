//! The values of the language, and what its operators and built-in functions do to them.

mod builtins;
mod decimal;
mod grid;
mod ops;
mod set;
mod show;
mod table;
mod text;

pub(crate) use decimal::{Math, decimal_length};
pub(crate) use grid::{Frame, Grid};
pub(crate) use ops::{Op, overflow};
pub(crate) use set::{Algebra, Set, combinations};
pub(crate) use table::Table;

use std::cmp::Ordering;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use rust_decimal::Decimal;

use crate::fault::{Fault, Result};
use crate::meter::Meter;

/// The unit vectors up, right, down and left.
pub(crate) const DIRECTIONS: [(i64, i64); 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];

/// A vector of three is a record with these fields, which no spec can write.
pub(crate) const TRIPLE: [&str; 3] = ["0", "1", "2"];

pub(crate) type Members<'a> = Box<dyn Iterator<Item = Value> + 'a>;

/// Any value. It is cheap to clone. With a whole word for the tag it is moved in aligned words; the
/// processor stalls on reading back the odd pieces that a byte would leave.
#[derive(Clone, Debug)]
#[repr(u64)]
pub(crate) enum Value {
    Int(i64),
    /// A number that is not whole.
    Decimal(Decimal),
    Bool(bool),
    Char(char),
    /// A string of any length but one, which is always a `Char`.
    Text(Arc<[char]>),
    Vector(i64, i64),
    /// The list of `len` integers from `first` up.
    Range {
        first: i64,
        len: i64,
    },
    List(Arc<List>),
    Set(Arc<Set>),
    Grid(Arc<Grid>),
    Array(Arc<Keys>, Arc<List>),
    Table(Arc<Table>),
    Record(Arc<Record>),
    /// A number of solutions beyond 64 bits, in decimal, or `unbounded`.
    Huge(Arc<str>),
}

#[derive(Debug)]
pub(crate) struct List {
    pub items: Vec<Value>,
    /// Nested lists share their parts, so a small one could take for ever to compare or print.
    weight: u64,
    /// Only a long list has one.
    finder: Option<Box<Finder>>,
}

/// Speeds up the searches through a list, once there have been a few.
#[derive(Debug, Default)]
struct Finder {
    searches: AtomicU32,
    /// The places of the items, in their order.
    sorted: OnceLock<Vec<u32>>,
}

impl List {
    const LONG: usize = 32;
    const SEARCHES: u32 = 16;

    pub fn new(items: Vec<Value>, meter: &mut Meter<'_>) -> Result<Self> {
        let weight = items.iter().map(Value::weight).fold(1, u64::saturating_add);
        meter.allocate::<()>(weight)?;
        Ok(Self { finder: (items.len() >= Self::LONG).then(Box::default), items, weight })
    }

    /// The first place of an item.
    fn position(&self, item: &Value, meter: &mut Meter<'_>) -> Result<Option<u64>> {
        let is_due = |finder: &&Finder| {
            finder.sorted.get().is_some() || finder.searches.fetch_add(1, Relaxed) >= Self::SEARCHES
        };
        let Some(finder) = self.finder.as_deref().filter(is_due) else {
            meter.spend(self.weight)?;
            return Ok(self.items.iter().position(|other| other == item).map(|place| place as u64));
        };
        meter.spend(item.weight())?;
        let at = |place: &u32| &self.items[*place as usize];
        let sorted = finder.sorted.get_or_init(|| {
            let mut places: Vec<_> = (0..self.items.len() as u32).collect();
            places.sort_by_key(at);
            places
        });
        let first = sorted.get(sorted.partition_point(|place| at(place) < item));
        Ok(first.filter(|place| at(place) == item).map(|&place| place.into()))
    }
}

#[derive(Debug)]
pub(crate) struct Record {
    pub names: Arc<[String]>,
    pub fields: List,
}

/// The indices of an array, in the order of its elements.
#[derive(Debug)]
pub(crate) struct Keys {
    pub listed: Vec<Value>,
    /// Places in `listed`, by ascending key.
    sorted: Vec<usize>,
}

impl Keys {
    pub fn new(listed: Vec<Value>) -> Result<Self> {
        let mut sorted: Vec<_> = (0..listed.len()).collect();
        sorted.sort_by_key(|&place| &listed[place]);
        match sorted.windows(2).find(|pair| listed[pair[0]] == listed[pair[1]]) {
            Some(pair) => Err(Fault::new(format!("the index {} repeats", listed[pair[0]].brief()))),
            None => Ok(Self { listed, sorted }),
        }
    }

    /// Whether they are lists, so that a list as an index is one key and not several.
    pub fn are_lists(&self) -> bool {
        self.listed.first().is_some_and(Value::is_list)
    }

    pub fn place(&self, key: &Value) -> Result<usize> {
        match self.sorted.binary_search_by_key(&key, |&place| &self.listed[place]) {
            Ok(found) => Ok(self.sorted[found]),
            Err(_) => {
                let is_from_end = matches!(key, Value::Int(..0));
                let advice = if is_from_end { " (only a list counts from its end)" } else { "" };
                Err(Fault::new(format!(
                    "index {} is out of the array's range{advice}",
                    key.brief()
                )))
            }
        }
    }
}

impl Value {
    pub fn text(chars: &[char]) -> Self {
        if let [ch] = chars { Self::Char(*ch) } else { Self::Text(chars.into()) }
    }

    pub fn list(items: Vec<Self>, meter: &mut Meter<'_>) -> Result<Self> {
        Ok(Self::List(Arc::new(List::new(items, meter)?)))
    }

    pub fn record(names: &Arc<[String]>, fields: Vec<Self>, meter: &mut Meter<'_>) -> Result<Self> {
        let (names, fields) = (Arc::clone(names), List::new(fields, meter)?);
        Ok(Self::Record(Arc::new(Record { names, fields })))
    }

    /// About the steps that it takes to visit all of it.
    pub fn weight(&self) -> u64 {
        match self {
            Self::List(list) | Self::Array(_, list) => list.weight,
            Self::Record(record) => record.fields.weight,
            Self::Set(set) => set.weight(),
            Self::Table(table) => table.weight(),
            Self::Grid(grid) => grid.cells().len() as u64,
            Self::Text(_) | Self::Range { .. } => 1 + self.len(),
            _ => 1,
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::Range { .. })
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    pub fn int(&self) -> Result<i64> {
        match self {
            Self::Int(number) => Ok(*number),
            _ => Err(self.misfit()),
        }
    }

    /// The integer of an integer, a boolean or a character, in the same order.
    pub fn code(&self) -> Option<i64> {
        match *self {
            Self::Int(number) => Some(number),
            Self::Bool(truth) => Some(truth.into()),
            Self::Char(ch) => Some(u32::from(ch).into()),
            _ => None,
        }
    }

    pub fn vector(&self) -> Option<(i64, i64)> {
        if let Self::Vector(row, column) = *self { Some((row, column)) } else { None }
    }

    /// The characters of a string.
    pub fn chars(&self) -> &[char] {
        match self {
            Self::Char(ch) => std::slice::from_ref(ch),
            Self::Text(chars) => chars,
            _ => &[],
        }
    }

    /// The fault of an operand that passed the type check, but cannot be used.
    fn misfit(&self) -> Fault {
        match self {
            Self::Huge(text) if text.starts_with(char::is_alphabetic) => {
                Fault::new(format!("expected a number, found `{text}`"))
            }
            Self::Huge(_) => Fault::new(format!("overflow: {} is beyond 64 bits", self.brief())),
            _ => Fault::new(format!("{} cannot be used here", self.brief())),
        }
    }

    /// The number of members of a collection.
    pub fn len(&self) -> u64 {
        match self {
            Self::Range { len, .. } => *len as u64,
            Self::List(list) | Self::Array(_, list) => list.items.len() as u64,
            Self::Set(set) => set.len(),
            _ => self.chars().len() as u64,
        }
    }

    /// The members of a collection in order, the fields of a record or the entries of a table.
    pub fn members(&self) -> Members<'_> {
        match self {
            &Self::Range { first, len } => Box::new((0..len).map(move |i| Self::Int(first + i))),
            Self::List(list) | Self::Array(_, list) => Box::new(list.items.iter().cloned()),
            Self::Record(record) => Box::new(record.fields.items.iter().cloned()),
            Self::Set(set) => set.members(),
            Self::Table(table) => table.values(),
            _ => Box::new(self.chars().iter().copied().map(Self::Char)),
        }
    }

    /// One of its [members](Self::members), by its place.
    pub fn member(&self, place: u64) -> Option<Self> {
        let at = usize::try_from(place).ok();
        match self {
            &Self::Range { first, len } => Set::Span { first, len }.member(place),
            Self::List(list) | Self::Array(_, list) => list.items.get(at?).cloned(),
            Self::Record(record) => record.fields.items.get(at?).cloned(),
            Self::Set(set) => set.member(place),
            Self::Table(table) => table.get(&table.keys().member(place)?).ok(),
            _ => self.chars().get(at?).copied().map(Self::Char),
        }
    }

    /// The members of a collection, as a list that is known to fit the limits.
    pub fn to_vec(&self, meter: &mut Meter<'_>) -> Result<Vec<Self>> {
        meter.allocate::<Self>(self.len())?;
        Ok(self.members().collect())
    }

    /// The members of a collection, as a set.
    pub fn to_set(&self, meter: &mut Meter<'_>) -> Result<Arc<Set>> {
        Ok(match self {
            Self::Set(set) => Arc::clone(set),
            &Self::Range { first, len } => Arc::new(Set::Span { first, len }),
            _ => Arc::new(Set::new(self.to_vec(meter)?, meter)?),
        })
    }

    /// The first integer and the length of a range, as a list or as a set.
    pub fn span(&self) -> Option<(i64, i64)> {
        match self {
            &Self::Range { first, len } => Some((first, len)),
            Self::Set(set) => set.span(),
            _ => None,
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::text(&text.chars().collect::<Vec<_>>())
    }
}

impl From<(i64, i64)> for Value {
    fn from((row, column): (i64, i64)) -> Self {
        Self::Vector(row, column)
    }
}

/// Values of one type have a total order; collections compare member by member.
impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Vector(a, b), Self::Vector(c, d)) => (a, b).cmp(&(c, d)),
            (Self::Char(_) | Self::Text(_), _) => self.chars().cmp(other.chars()),
            (Self::Grid(a), Self::Grid(b)) => a.rows().cmp(b.rows()),
            (Self::Set(a), Self::Set(b))
                if let (Set::Rectangle(a), Set::Rectangle(b)) = (&**a, &**b) =>
            {
                a.order().cmp(&b.order())
            }
            (Self::Table(a), Self::Table(b)) => {
                a.keys().members().zip(a.values()).cmp(b.keys().members().zip(b.values()))
            }
            (Self::Huge(a), Self::Huge(b)) => a.cmp(b),
            (Self::Huge(_), _) => Ordering::Greater,
            (_, Self::Huge(_)) => Ordering::Less,
            (Self::Decimal(_), _) | (_, Self::Decimal(_)) => {
                self.decimal().ok().cmp(&other.decimal().ok())
            }
            _ => match (self.span(), other.span()) {
                (Some((a, m)), Some((b, n))) if m > 0 && n > 0 => (a, m).cmp(&(b, n)),
                _ => self.members().cmp(other.members()),
            },
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}
