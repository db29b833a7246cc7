//! Constants and options, from the JSON that `_arguments.py` writes.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use statewave::puzzle::{Data, Param};
use statewave_driver::{Options, Settings};

use crate::failure::Failure;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Tagged {
    Boolean(bool),
    Integer(i64),
    Decimal(String),
    Text(String),
    List(Vec<Tagged>),
    Map(Vec<(Tagged, Tagged)>),
}

impl From<Tagged> for Data {
    fn from(tagged: Tagged) -> Self {
        match tagged {
            Tagged::Boolean(truth) => Self::Boolean(truth),
            Tagged::Integer(number) => Self::Integer(number),
            Tagged::Decimal(digits) => Self::Decimal(digits),
            Tagged::Text(text) => Self::Text(text),
            Tagged::List(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Tagged::Map(pairs) => Self::Map(
                pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
            ),
        }
    }
}

pub fn constants(json: &str) -> Result<Settings, Failure> {
    let given: Vec<(String, Tagged)> = serde_json::from_str(json)?;
    Ok(given.into_iter().map(|(name, value)| (name, Param::Data(value.into()))).collect())
}

pub fn options(json: &str) -> Result<Options, Failure> {
    let given: Map<String, Value> = serde_json::from_str(json)?;
    // Each alone first, since serde's message does not name the key.
    for (key, value) in &given {
        Options::deserialize(json!({ key: value })).map_err(|error| {
            Failure::new("argument", format!("{}: {error}", key.replace('-', "_")))
        })?;
    }
    Ok(Options::deserialize(Value::Object(given))?)
}
