//! A program's data as the value of a constant. The type that the spec gives the constant decides
//! whether a list is a list, a set, a vector or a grid, and whether a map is a record or a table.

use std::collections::BTreeMap;
use std::sync::Arc;

use statewave::puzzle::Data;
use statewave::text::{Alphabet, Source, quote, unknown_name};
use statewave_task::sort_by;

use crate::fault::{Fault, Result};
use crate::meter::Meter;
use crate::tree::{Expr, Kind};
use crate::types::Type;
use crate::value::{Grid, Set, Table, Value};

/// The value of `data` in place of the constant `original`, and its type.
pub(super) fn value(name: &str, data: &Data, original: &Expr) -> Result<(Value, Type)> {
    let alphabet = match &original.kind {
        Kind::Read(_, arguments) if original.ty == Type::Grid => match arguments.first() {
            Some(Expr { kind: Kind::Literal(letters), .. }) => Some(letters.to_string()),
            _ => None,
        },
        _ => None,
    };
    // The work is in proportion to data that is already in memory.
    Converter { name, alphabet, meter: Meter::allowing(u64::MAX) }.convert(data, &original.ty)
}

struct Converter<'a> {
    name: &'a str,
    /// The characters that the spec allows in its grid, if it spells them out.
    alphabet: Option<String>,
    meter: Meter<'static>,
}

impl Converter<'_> {
    fn convert(&mut self, data: &Data, wanted: &Type) -> Result<(Value, Type)> {
        let (value, found) = match (data, wanted) {
            (Data::Text(text), Type::Grid) => (self.grid(text.lines().collect())?, Type::Grid),
            (Data::List(rows), Type::Grid) => {
                let rows = rows.iter().map(|row| text(row).ok_or_else(|| misfit("a row", row)));
                (self.grid(rows.collect::<Result<_>>()?)?, Type::Grid)
            }
            (Data::Boolean(truth), _) => (Value::Bool(*truth), Type::Bool),
            (Data::Integer(number), _) => (Value::Int(*number), Type::Int),
            (Data::Decimal(digits), _) => {
                let value = Value::number(digits.parse().ok())
                    .map_err(|_| misfit("a number that fits in 64 bits", data))?;
                let is_whole = matches!(value, Value::Int(_)) && *wanted == Type::Int;
                (value, if is_whole { Type::Int } else { Type::Decimal })
            }
            (Data::Text(text), _) => match Value::from(&**text) {
                letter @ Value::Char(_) => (letter, Type::Char),
                text => (text, Type::Text),
            },
            (Data::List(items), Type::Vector) => match items[..] {
                [Data::Integer(row), Data::Integer(column)] => ((row, column).into(), Type::Vector),
                _ => return Err(misfit(wanted, data)),
            },
            (Data::List(items), Type::Record(names, types))
                if wanted.is_triple() && items.len() == names.len() =>
            {
                self.record(names, items.iter().zip(types.iter()))?
            }
            (Data::List(items), Type::List(_) | Type::Unknown) => {
                let (items, member) = self.all(items.iter(), wanted.member())?;
                (Value::list(items, &mut self.meter)?, member.list())
            }
            (Data::List(items), Type::Set(_)) => {
                let (items, member) = self.all(items.iter(), wanted.member())?;
                (Value::Set(Arc::new(Set::new(items, &mut self.meter)?)), member.set())
            }
            (Data::Map(pairs), Type::Table(key, entry)) => self.table(pairs, key, entry)?,
            (Data::Map(pairs), Type::Record(names, types)) if !wanted.is_triple() => {
                let fields = fields(pairs)?;
                if let Some(extra) = fields.keys().find(|&&key| !names.iter().any(|it| it == key)) {
                    return Err(Fault::new(unknown_name("field", extra, &names[..])));
                }
                let field = |name: &String| fields.get(&**name).copied();
                let fields: Option<Vec<_>> = names.iter().map(field).collect();
                let fields = fields.ok_or_else(|| misfit(wanted, data))?;
                self.record(names, fields.into_iter().zip(types.iter()))?
            }
            (Data::Map(pairs), Type::Unknown) => {
                let fields = fields(pairs)?;
                let names = fields.keys().map(|&name| name.to_owned()).collect();
                self.record(&names, fields.values().map(|&field| (field, &Type::Unknown)))?
            }
            _ => return Err(misfit(wanted, data)),
        };
        Ok((value, found.join(wanted).ok_or_else(|| misfit(wanted, data))?))
    }

    /// The members of a collection, and the type that holds them all.
    fn all<'d>(
        &mut self,
        items: impl Iterator<Item = &'d Data>,
        wanted: Option<Type>,
    ) -> Result<(Vec<Value>, Type)> {
        let wanted = wanted.unwrap_or(Type::Unknown);
        let (mut values, mut common) = (Vec::new(), wanted.clone());
        for item in items {
            let (value, ty) = self.convert(item, &wanted)?;
            common = common.join(&ty).ok_or_else(|| misfit(&common, item))?;
            values.push(value);
        }
        Ok((values, common))
    }

    fn record<'d>(
        &mut self,
        names: &Arc<[String]>,
        fields: impl Iterator<Item = (&'d Data, &'d Type)>,
    ) -> Result<(Value, Type)> {
        let fields = fields.map(|(field, wanted)| self.convert(field, wanted));
        let (values, types): (_, Vec<_>) = fields.collect::<Result<_>>()?;
        let ty = Type::Record(Arc::clone(names), types.into());
        Ok((Value::record(names, values, &mut self.meter)?, ty))
    }

    fn table(&mut self, pairs: &[(Data, Data)], key: &Type, entry: &Type) -> Result<(Value, Type)> {
        let (keys, key) = self.all(pairs.iter().map(|pair| &pair.0), Some(key.clone()))?;
        let (entries, entry) = self.all(pairs.iter().map(|pair| &pair.1), Some(entry.clone()))?;
        let mut pairs: Vec<_> = keys.into_iter().zip(entries).collect();
        sort_by(&mut pairs, |a, b| a.0.cmp(&b.0));
        if let Some(twins) = pairs.windows(2).find(|twins| twins[0].0 == twins[1].0) {
            return Err(Fault::new(format!("the key {} repeats", twins[0].0.brief())));
        }
        let (keys, entries): (_, Vec<_>) = pairs.into_iter().unzip();
        let keys = Arc::new(Set::new(keys, &mut self.meter)?);
        Ok((Value::Table(Arc::new(Table::new(keys, entries))), key.table(entry)))
    }

    fn grid(&self, rows: Vec<&str>) -> Result<Value> {
        let alphabet = Alphabet::new(&self.alphabet.clone().unwrap_or_else(|| rows.concat()));
        let source = Arc::new(Source::new(self.name, rows.join("\n")));
        let read = source.reader().rows(&alphabet, Some(rows.len()), |_| None)?;
        let grid = Grid::new(source, read, &alphabet);
        // What a reader forgives in a file would here be a change to the data.
        let changed =
            rows.iter().zip(grid.rows()).find(|(row, read)| !row.chars().eq(read.iter().copied()));
        match changed {
            Some((row, _)) => Err(Fault::new(format!("{} is no row of this grid", quote(row)))),
            None => Ok(Value::Grid(Arc::new(grid))),
        }
    }
}

fn text(data: &Data) -> Option<&str> {
    if let Data::Text(text) = data { Some(text) } else { None }
}

fn fields(pairs: &[(Data, Data)]) -> Result<BTreeMap<&str, &Data>> {
    let mut fields = BTreeMap::new();
    for (key, field) in pairs {
        fields.insert(text(key).ok_or_else(|| misfit("the name of a field", key))?, field);
    }
    Ok(fields)
}

fn misfit(wanted: impl std::fmt::Display, found: &Data) -> Fault {
    Fault::new(format!("expected {wanted}, found {}", quote(&found.to_string())))
}
