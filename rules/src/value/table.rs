//! Tables: an entry for each member of a set.

use std::sync::Arc;

use super::{Members, Set, Value};
use crate::fault::{Fault, Result};
use crate::meter::Meter;

#[derive(Clone, Debug)]
pub(crate) struct Table {
    keys: Arc<Set>,
    /// By the places of the keys.
    entries: Entries,
    weight: u64,
}

#[derive(Clone, Debug)]
enum Entries {
    /// Steps across a map, in a sixth of the room.
    Counts(Vec<u32>),
    /// While the table is being filled, some are missing.
    Values(Vec<Option<Value>>),
}

impl Table {
    /// One whose entries are still to be [set](Self::set).
    pub fn unfilled(keys: Arc<Set>, meter: &mut Meter<'_>) -> Result<Self> {
        meter.allocate::<Value>(keys.len())?;
        Ok(Self { entries: Entries::Values(vec![None; keys.len() as usize]), keys, weight: 1 })
    }

    /// One with these entries, in the order of the keys.
    pub fn new(keys: Arc<Set>, entries: impl IntoIterator<Item = Value>) -> Self {
        let entries: Vec<_> = entries.into_iter().map(Some).collect();
        let weight = entries.iter().flatten().map(Value::weight).fold(1, u64::saturating_add);
        Self { keys, entries: Entries::Values(entries), weight }
    }

    pub fn of_counts(keys: Set, counts: Vec<u32>) -> Self {
        Self { weight: 1 + keys.len(), keys: Arc::new(keys), entries: Entries::Counts(counts) }
    }

    pub fn keys(&self) -> &Arc<Set> {
        &self.keys
    }

    pub(super) fn weight(&self) -> u64 {
        self.weight
    }

    /// The entries that there are, in the order of the keys.
    pub fn values(&self) -> Members<'_> {
        match &self.entries {
            Entries::Counts(counts) => Box::new(counts.iter().map(|&n| Value::Int(n.into()))),
            Entries::Values(values) => Box::new(values.iter().flatten().cloned()),
        }
    }

    pub fn get(&self, key: &Value) -> Result<Value> {
        let Some(place) = self.keys.place(key) else {
            let key = key.brief();
            return Err(Fault::new(format!("the table has no key {key}; test `in keys(...)`")));
        };
        match &self.entries {
            Entries::Counts(counts) => Ok(Value::Int(counts[place as usize].into())),
            Entries::Values(values) => values[place as usize].clone().ok_or_else(|| {
                let key = key.brief();
                Fault::new(format!("entry {key} is not known yet; read only earlier entries"))
            }),
        }
    }

    /// Gives one of the keys of an [unfilled](Self::unfilled) table its entry.
    pub fn set(&mut self, key: &Value, value: Value, meter: &mut Meter<'_>) -> Result<()> {
        self.weight = self.weight.saturating_add(value.weight());
        meter.hold(self.weight)?;
        let entry = match (&mut self.entries, self.keys.place(key)) {
            (Entries::Values(values), Some(place)) => values.get_mut(place as usize),
            _ => None,
        };
        match entry {
            Some(entry @ None) => *entry = Some(value),
            _ => return Err(Fault::new(format!("the key {} repeats", key.brief()))),
        }
        Ok(())
    }
}
