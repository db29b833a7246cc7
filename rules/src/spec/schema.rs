//! The JSON schema, made from the table of keys.

use toml::{Table, Value, toml};

use super::keys::{Key, Need, Shape, TOP};

pub(crate) fn top() -> impl Iterator<Item = (&'static str, Table)> {
    TOP.iter().map(|key| (key.name, of_key(key)))
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    TOP.iter().map(|key| key.name)
}

fn of_key(key: &Key) -> Table {
    let mut schema = of_shape(&key.shape);
    schema.insert("description".into(), key.about.into());
    schema
}

fn of_shape(shape: &Shape) -> Table {
    let object = |fields: Vec<(&str, Value)>| {
        let fields = [("type", "object".into())].into_iter().chain(fields);
        fields.map(|(name, value)| (name.to_owned(), value)).collect()
    };
    match *shape {
        Shape::Expression => toml! { "type" = ["string", "number", "boolean", "array"] },
        Shape::Text => toml! { "type" = "string" },
        Shape::Word(words) => Table::from_iter([("enum".into(), words.to_vec().into())]),
        Shape::Named(each) => object(vec![("additionalProperties", of_shape(each).into())]),
        Shape::Table(keys) => {
            let properties = keys.iter().map(|key| (key.name.into(), of_key(key).into()));
            object(vec![
                ("additionalProperties", false.into()),
                ("properties", Table::from_iter(properties).into()),
                // The list may not be empty.
                (
                    "allOf",
                    Vec::from_iter(keys.iter().filter_map(need).chain([Table::new()])).into(),
                ),
            ])
        }
    }
}

fn need(&Key { name, ref need, .. }: &Key) -> Option<Table> {
    match *need {
        Need::Optional => None,
        Need::Required => Some(toml! { required = [name] }),
        Need::Either(other) => {
            Some(toml! { oneOf = [{ required = [name] }, { required = [other] }] })
        }
    }
}
