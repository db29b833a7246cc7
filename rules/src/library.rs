//! For Rust programs: a spec as a model, and the variables of its states.

use std::path::Path;

use statewave::puzzle::{Params, Puzzle};
use statewave::text::{Source, unknown_name};
use statewave::{Error, Search};
use statewave_task::State;

use crate::Rules;
use crate::meter::Meter;
use crate::model::Model;
use crate::value::{TRIPLE, Value};

/// The value of a variable in one [`State`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Datum {
    /// An integer.
    Int(i64),
    /// A number that is not whole, with all its digits, as in `-0.25`.
    Decimal(String),
    /// `true` or `false`.
    Bool(bool),
    /// A character or a string.
    Text(String),
    /// A row and a column.
    Vector(i64, i64),
    /// A vector of three.
    Triple(i64, i64, i64),
    /// A list.
    List(Vec<Datum>),
    /// The members of a set.
    Set(Vec<Datum>),
    /// Each index of an array, with its element.
    Array(Vec<(Datum, Datum)>),
    /// Each field of a record, with its name.
    Record(Vec<(String, Datum)>),
}

impl Datum {
    /// The integer, if it is one.
    pub fn int(&self) -> Option<i64> {
        match *self {
            Self::Int(number) => Some(number),
            _ => None,
        }
    }

    fn of(value: &Value) -> Self {
        let members = || value.members().map(|member| Self::of(&member));
        match value {
            &Value::Int(number) => Self::Int(number),
            &Value::Bool(truth) => Self::Bool(truth),
            &Value::Vector(row, column) => Self::Vector(row, column),
            Value::Decimal(number) => Self::Decimal(number.to_string()),
            Value::Char(_) | Value::Text(_) | Value::Grid(_) | Value::Huge(_) => {
                Self::Text(value.to_string())
            }
            Value::Set(_) => Self::Set(members().collect()),
            Value::Array(keys, _) => {
                Self::Array(keys.listed.iter().map(Self::of).zip(members()).collect())
            }
            Value::Record(record) => match record.fields.items[..] {
                [Value::Int(x), Value::Int(y), Value::Int(z)] if *record.names == TRIPLE => {
                    Self::Triple(x, y, z)
                }
                _ => Self::Record(record.names.iter().cloned().zip(members()).collect()),
            },
            _ => Self::List(members().collect()),
        }
    }
}

impl Rules {
    /// Reads and [parses](Self::parse) a spec's file, with no settings.
    ///
    /// # Errors
    /// If the file cannot be read, and as `parse`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::parse(&Source::open(path.as_ref())?, &mut Params::new())
    }

    /// The problem that these rules make of an input with one case. For several, use
    /// [`Puzzle::read`] and [`Puzzle::prepare`].
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzle::Params;
    /// use statewave::text::Source;
    /// use statewave_rules::{Datum, Rules};
    ///
    /// let spec = r#"
    ///     input = "target = int(1..=1000)"
    ///     state.x = { in = "1..=target", start = "1" }
    ///     action.double = { if = "2 * x <= target", do = "x = 2 * x" }
    ///     goal.when = "x == target"
    /// "#;
    /// let rules = Rules::parse(&Source::new("double.toml", spec), &mut Params::new())?;
    /// let search = Search::new();
    /// let model = rules.model(&Source::new("input", "8"), &search)?;
    /// let solution = search.solve(&model)?.into_solution()?.expect("8 is a power of two");
    /// assert_eq!(model.variable(&solution.states()[2], "x")?, Datum::Int(4));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Input`] for a bad input, or one with another number of cases; [`Error::Stopped`] if
    /// compiling the rules reaches a limit of `search`.
    pub fn model(&self, input: &Source, search: &Search) -> Result<Model, Error> {
        match &input.read(false, |input| self.read(input))?.0[..] {
            [instance] => self.prepare(instance, &search.auxiliary()),
            cases => {
                let (name, cases) = (input.name(), cases.len());
                Err(Error::input(format!("expected one case in {name}, found {cases}")))
            }
        }
    }
}

impl Model {
    /// The name and the value of each variable in a state of this model, in the order of `[state]`.
    ///
    /// # Errors
    /// [`Error::Input`] if a value is too large to list.
    pub fn variables(&self, state: &State) -> Result<Vec<(&str, Datum)>, Error> {
        let spec = &self.world.spec;
        let values = self.world.layout.read(state, &mut Meter::allowing(u64::MAX));
        let values = values.map_err(|fault| fault.into_error(&spec.source))?;
        let names = spec.variables.iter().map(|variable| variable.name.as_str());
        Ok(names.zip(values.iter().map(Datum::of)).collect())
    }

    /// The value of one of the [`variables`](Self::variables).
    ///
    /// # Errors
    /// [`Error::Input`] if there is none of that name.
    pub fn variable(&self, state: &State, name: &str) -> Result<Datum, Error> {
        let (names, mut values): (Vec<_>, Vec<_>) = self.variables(state)?.into_iter().unzip();
        match names.iter().position(|&other| other == name) {
            Some(place) => Ok(values.swap_remove(place)),
            None => Err(Error::input(unknown_name("variable", name, &names))),
        }
    }
}
