use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use crate::Error;
use crate::text::{Place, quote, unknown_name};

/// The value of one setting.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Param {
    /// A string of a spec.
    Text(String),
    /// An integer of a spec.
    Integer(i64),
    /// A boolean of a spec.
    Boolean(bool),
    /// An array of a spec.
    List(Vec<Param>),
    /// Text from the command line, which is read as whatever type is asked for.
    Untyped(String),
    /// A value that a program gives. It is never read as an expression.
    Data(Data),
}

/// Plain data, as a program holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Data {
    /// True or false.
    Boolean(bool),
    /// A whole number.
    Integer(i64),
    /// Any other number, in digits with no exponent.
    Decimal(String),
    /// A string.
    Text(String),
    /// Items in order.
    List(Vec<Data>),
    /// Keys and their values.
    Map(Vec<(Data, Data)>),
}

impl Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean(truth) => truth.fmt(f),
            Self::Integer(number) => number.fmt(f),
            Self::Decimal(digits) => digits.fmt(f),
            Self::Text(text) => write!(f, "'{}'", text.replace('\'', "''")),
            Self::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Map(pairs) => {
                let pairs = pairs.iter().map(|(key, value)| format!("{key}: {value}"));
                write!(f, "{{{}}}", pairs.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl Data {
    /// As a spec would state it, if one can.
    fn stated(&self) -> Option<Param> {
        Some(match self {
            Self::Boolean(truth) => Param::Boolean(*truth),
            Self::Integer(number) => Param::Integer(*number),
            Self::Text(text) => Param::Text(text.clone()),
            Self::List(items) => {
                Param::List(items.iter().map(Self::stated).collect::<Option<_>>()?)
            }
            Self::Decimal(_) | Self::Map(_) => return None,
        })
    }
}

impl Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) | Self::Untyped(text) => text.fmt(f),
            Self::Data(data) => data.fmt(f),
            Self::Integer(number) => number.fmt(f),
            Self::Boolean(truth) => truth.fmt(f),
            Self::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl Param {
    fn integer(&self) -> Option<i64> {
        match self {
            Self::Integer(number) => Some(*number),
            Self::Untyped(text) => text.trim().parse().ok(),
            _ => None,
        }
    }
}

/// A puzzle's own settings, from a spec's `[params]` and from `--set`.
///
/// Each getter returns `None` for a setting that is not given, and an error that points at one of
/// the wrong type.
#[derive(Clone, Debug, Default)]
pub struct Params {
    given: Vec<(String, Param, Option<Place>)>,
    asked: Vec<String>,
}

impl Params {
    /// No settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a setting, in place of any earlier value. `place` is where a spec states it.
    pub fn set(&mut self, name: &str, value: Param, place: Option<Place>) {
        self.given.retain(|(other, ..)| other != name);
        self.given.push((name.to_owned(), value, place));
    }

    /// A setting of any type.
    pub fn get(&mut self, name: &str) -> Option<&Param> {
        if !self.asked.iter().any(|asked| asked == name) {
            self.asked.push(name.to_owned());
        }
        self.given.iter().find(|(other, ..)| other == name).map(|(_, value, _)| value)
    }

    /// A setting that only a program can give. Where none of the settings is [`Data`], the name is
    /// not among those that [`finish`](Self::finish) accepts and suggests.
    pub fn data(&mut self, name: &str) -> Option<&Data> {
        let is_data = |value: &Param| matches!(value, Param::Data(_));
        let is_stated = self.given.iter().any(|(other, value, _)| other == name && !is_data(value));
        if is_stated || !self.given.iter().any(|(_, value, _)| is_data(value)) {
            return None;
        }
        if let Param::Data(data) = self.get(name)? { Some(data) } else { None }
    }

    /// A string.
    pub fn text(&mut self, name: &str) -> Result<Option<String>, Error> {
        self.typed(name, "a string", |value| match value {
            Param::Text(text) | Param::Untyped(text) => Some(text.clone()),
            _ => None,
        })
    }

    /// A boolean.
    pub fn boolean(&mut self, name: &str) -> Result<Option<bool>, Error> {
        self.typed(name, "true or false", |value| match value {
            Param::Boolean(truth) => Some(*truth),
            Param::Untyped(text) => text.parse().ok(),
            _ => None,
        })
    }

    /// An integer within `range`.
    pub fn integer(
        &mut self,
        name: &str,
        range: RangeInclusive<i64>,
    ) -> Result<Option<i64>, Error> {
        let wanted = format!("a whole number from {} to {}", range.start(), range.end());
        self.typed(name, &wanted, |value| value.integer().filter(|number| range.contains(number)))
    }

    /// `N` integers, written `[3, 4]` or `3,4`.
    pub fn integers<const N: usize>(&mut self, name: &str) -> Result<Option<[i64; N]>, Error> {
        self.typed(name, &format!("{N} whole numbers with commas between them"), |value| {
            let numbers: Option<Vec<i64>> = match value {
                Param::List(items) => items.iter().map(Param::integer).collect(),
                Param::Text(text) | Param::Untyped(text) => text
                    .split([',', ' ', '[', ']', '(', ')'])
                    .filter(|part| !part.is_empty())
                    .map(|part| part.parse().ok())
                    .collect(),
                _ => None,
            };
            numbers?.try_into().ok()
        })
    }

    /// One of some named choices.
    pub fn choice<T: Copy>(
        &mut self,
        name: &str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, Error> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        match choices.iter().find(|(choice, _)| *choice == text) {
            Some(&(_, value)) => Ok(Some(value)),
            None => {
                let valid: Vec<_> = choices.iter().map(|(choice, _)| choice).collect();
                Err(self.error(name, unknown_name(name, &text, &valid)))
            }
        }
    }

    /// An error that points at a setting.
    pub fn error(&self, name: &str, message: impl Display) -> Error {
        match self.given.iter().find(|(other, ..)| other == name) {
            Some((.., Some(place))) => place.clone().error(message),
            Some((_, Param::Data(_), _)) => Error::input(format!("{}: {message}", quote(name))),
            _ => Error::input(format!("--set {}: {message}", name.escape_debug())),
        }
    }

    /// Checks that every setting given has been asked for.
    pub fn finish(&self) -> Result<(), Error> {
        match self.given.iter().find(|(name, ..)| !self.asked.contains(name)) {
            Some((name, ..)) => Err(self.error(name, unknown_name("parameter", name, &self.asked))),
            None => Ok(()),
        }
    }

    fn typed<T>(
        &mut self,
        name: &str,
        wanted: &str,
        convert: impl FnOnce(&Param) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let Some(value) = self.get(name) else { return Ok(None) };
        let found = quote(&value.to_string());
        let wrong = || format!("expected {wanted} for `{name}`, found {found}");
        let converted = match value {
            Param::Data(data) => data.stated().as_ref().and_then(convert),
            stated => convert(stated),
        };
        converted.map(Some).ok_or_else(|| self.error(name, wrong()))
    }
}
