use std::fmt::{self, Display};
use std::sync::Arc;

use crate::value::{TRIPLE, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    /// The members of an empty collection, or a parameter before its function is called. It fits
    /// everywhere, since no value ever has it.
    Unknown,
    Int,
    /// Any number. An integer serves wherever one is wanted.
    Decimal,
    Bool,
    Char,
    Text,
    Vector,
    Grid,
    List(Arc<Type>),
    Set(Arc<Type>),
    /// The types of the indices and of the elements.
    Array(Arc<Type>, Arc<Type>),
    /// The types of the keys and of the entries. Like a grid, it is no collection.
    Table(Arc<Type>, Arc<Type>),
    Record(Arc<[String]>, Arc<[Type]>),
}

impl Type {
    pub fn list(self) -> Self {
        Self::List(Arc::new(self))
    }

    pub fn set(self) -> Self {
        Self::Set(Arc::new(self))
    }

    /// A table with keys of this type.
    pub fn table(self, entry: Self) -> Self {
        Self::Table(Arc::new(self), Arc::new(entry))
    }

    pub fn is_triple(&self) -> bool {
        matches!(self, Self::Record(names, _) if **names == TRIPLE)
    }

    pub fn of_literal(value: &Value) -> Self {
        match value {
            Value::Int(_) => Self::Int,
            Value::Bool(_) => Self::Bool,
            Value::Char(_) => Self::Char,
            Value::Vector(..) => Self::Vector,
            _ => Self::Text,
        }
    }

    /// The type of the members, if this is a collection.
    pub fn member(&self) -> Option<Self> {
        match self {
            Self::List(member) | Self::Set(member) | Self::Array(_, member) => {
                Some(Self::clone(member))
            }
            Self::Char | Self::Text => Some(Self::Char),
            Self::Unknown => Some(Self::Unknown),
            _ => None,
        }
    }

    /// The least type that holds the values of both.
    pub fn join(&self, other: &Self) -> Option<Self> {
        Some(match (self, other) {
            (Self::Unknown, known) | (known, Self::Unknown) => known.clone(),
            (Self::Int, Self::Decimal) | (Self::Decimal, Self::Int) => Self::Decimal,
            (Self::Char, Self::Text) | (Self::Text, Self::Char) => Self::Text,
            (Self::List(a), Self::List(b)) => a.join(b)?.list(),
            (Self::Set(a), Self::Set(b)) => a.join(b)?.set(),
            (Self::Table(k, a), Self::Table(l, b)) => k.join(l)?.table(a.join(b)?),
            (Self::Record(names, a), Self::Record(others, b)) if names == others => {
                let fields = a.iter().zip(b.iter()).map(|(a, b)| a.join(b));
                Self::Record(Arc::clone(names), fields.collect::<Option<_>>()?)
            }
            _ => (self == other).then(|| self.clone())?,
        })
    }

    pub fn fits(&self, wanted: &Self) -> bool {
        self.join(wanted).as_ref() == Some(wanted)
    }

    /// Whether a value of this type could have a fraction where `place` has an integer.
    pub fn is_finer(&self, place: &Self) -> bool {
        match (self, place) {
            (Self::List(a), Self::List(b)) | (Self::Set(a), Self::Set(b)) => a.is_finer(b),
            (Self::Record(_, a), Self::Record(_, b)) => {
                a.iter().zip(b.iter()).any(|(a, b)| a.is_finer(b))
            }
            _ => (self, place) == (&Self::Decimal, &Self::Int),
        }
    }

    /// The number of types that it is made of.
    pub fn size(&self) -> usize {
        1 + match self {
            Self::List(member) | Self::Set(member) => member.size(),
            Self::Array(index, element) | Self::Table(index, element) => {
                index.size() + element.size()
            }
            Self::Record(_, fields) => fields.iter().map(Self::size).sum(),
            _ => 0,
        }
    }

    fn noun(&self, plural: &str) -> String {
        match self {
            Self::Unknown => format!("value{plural}"),
            Self::Int => format!("integer{plural}"),
            Self::Decimal => format!("decimal{plural}"),
            Self::Bool => format!("boolean{plural}"),
            Self::Char => format!("character{plural}"),
            Self::Text => format!("string{plural}"),
            Self::Vector => format!("vector{plural}"),
            Self::Grid => format!("grid{plural}"),
            Self::List(member) => format!("list{plural} of {}", member.noun("s")),
            Self::Set(member) => format!("set{plural} of {}", member.noun("s")),
            Self::Array(_, element) => format!("array{plural} of {}", element.noun("s")),
            Self::Table(_, entry) => format!("table{plural} of {}", entry.noun("s")),
            _ if self.is_triple() => format!("vector{plural} of three"),
            Self::Record(names, _) => format!("record{plural} {{{}}}", names.join(", ")),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let article = if matches!(self, Self::Int | Self::Array(..)) { "an" } else { "a" };
        write!(f, "{article} {}", self.noun(""))
    }
}
