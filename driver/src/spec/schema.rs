//! The JSON schema of specs, which also tells the loader what keys there are.

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use statewave::Error;
use statewave::text::{Source, unknown_name};
use statewave_rules::Rules;
use toml::de::{DeTable, DeValue};

use super::layout::Layout;

static LAYOUT: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Layout>().to_value()
});

pub(super) fn schema() -> Value {
    let mut schema = LAYOUT.clone();
    Rules::schema().for_each(|(key, value)| schema["properties"][key] = json!(value));
    schema["additionalProperties"] = json!(false);
    schema["oneOf"] = json!([{ "required": ["puzzle"] }, { "required": ["state"] }]);
    schema
}

/// Refuses a key that the schema lacks. The rules language checks what is inside its own.
pub(super) fn check_keys(source: &Source, table: &DeTable<'_>) -> Result<(), Error> {
    let has = |name: &str| table.keys().any(|key| key.get_ref() == name);
    let rules = Vec::from_iter(Rules::keys().filter(|_| !has("puzzle")));
    if let Some(key) = table.keys().find(|key| has("puzzle") && key.get_ref() == "state") {
        return Err(source
            .place(key.span().start)
            .error("a spec has `puzzle` or `[state]`, not both"));
    }
    check_table(source, table, &LAYOUT, &rules)?;
    if has("puzzle") || has("state") {
        return Ok(());
    }
    Err(source.place(0).error("expected `puzzle = \"NAME\"`, or rules with a `[state]` table"))
}

fn check_table(
    source: &Source,
    table: &DeTable<'_>,
    schema: &Value,
    more: &[&str],
) -> Result<(), Error> {
    let Some(properties) = schema["properties"].as_object() else { return Ok(()) };
    for (key, value) in table {
        let name: &str = key.get_ref();
        match (properties.get(name), value.get_ref()) {
            (Some(schema), DeValue::Table(table)) => check_table(source, table, schema, &[])?,
            (Some(schema), DeValue::Array(items)) => {
                let mut tables = items.iter().filter_map(|item| item.get_ref().as_table());
                tables.try_for_each(|table| check_table(source, table, &schema["items"], &[]))?;
            }
            (None, _) if !more.contains(&name) => {
                let valid: Vec<_> =
                    properties.keys().map(String::as_str).chain(more.iter().copied()).collect();
                return Err(source
                    .place(key.span().start)
                    .error(unknown_name("key", name, &valid)));
            }
            _ => {}
        }
    }
    Ok(())
}
