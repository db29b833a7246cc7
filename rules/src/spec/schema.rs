//! The top-level names and the JSON schema, made from the table of keys while the crate compiles.

use super::keys::{Key, Need, Shape, TOP};

pub(crate) const NAMES: [&str; TOP.len()] = {
    let (mut names, mut at) = ([""; TOP.len()], 0);
    while at < TOP.len() {
        names[at] = TOP[at].name;
        at += 1;
    }
    names
};

const WRITTEN: Json = {
    let mut json = Json { bytes: [0; _], len: 0 };
    json.properties(TOP);
    json
};

pub(crate) const SCHEMA: &str = match str::from_utf8(WRITTEN.bytes.split_at(WRITTEN.len).0) {
    Ok(schema) => schema,
    Err(_) => unreachable!(),
};

/// A string for constants, which cannot allocate. To outgrow it is an error in compiling.
struct Json {
    bytes: [u8; 12 << 10],
    len: usize,
}

impl Json {
    const fn put(&mut self, pieces: &[&str]) {
        let [first, rest @ ..] = pieces else { return };
        let room = self.bytes.split_at_mut(self.len).1;
        room.split_at_mut(first.len()).0.copy_from_slice(first.as_bytes());
        self.len += first.len();
        self.put(rest);
    }

    /// Closes a list or an object, each of whose members was followed by a comma.
    const fn close(&mut self, bracket: &str) {
        self.len -= (self.bytes[self.len - 1] == b',') as usize;
        self.put(&[bracket]);
    }

    const fn properties(&mut self, mut keys: &[Key]) {
        self.put(&["{"]);
        while let [Key { name, about, shape, .. }, rest @ ..] = keys {
            self.put(&["\"", name, r#"":{"description":""#, about, "\","]);
            self.shape(shape);
            self.put(&["},"]);
            keys = rest;
        }
        self.close("}");
    }

    const fn shape(&mut self, shape: &Shape) {
        match *shape {
            Shape::Expression => self.put(&[r#""type":["string","integer","boolean","array"]"#]),
            Shape::Text => self.put(&[r#""type":"string""#]),
            Shape::Word(mut words) => {
                self.put(&[r#""enum":["#]);
                while let [word, rest @ ..] = words {
                    self.put(&["\"", word, "\","]);
                    words = rest;
                }
                self.close("]");
            }
            Shape::Named(each) => {
                self.put(&[r#""type":"object","additionalProperties":{"#]);
                self.shape(each);
                self.put(&["}"]);
            }
            Shape::Table(keys) => {
                self.put(&[r#""type":"object","additionalProperties":false,"properties":"#]);
                self.properties(keys);
                self.needs(keys);
            }
        }
    }

    const fn needs(&mut self, mut keys: &[Key]) {
        let (open, close) = (r#"{"required":[""#, "\"]}");
        self.put(&[r#","allOf":[{},"#]);
        while let [Key { name, need, .. }, rest @ ..] = keys {
            match need {
                Need::Optional => {}
                Need::Required => self.put(&[open, name, close, ","]),
                Need::Either(other) => {
                    self.put(&[r#"{"oneOf":["#, open, name, close, ",", open, other, close, "]},"]);
                }
            }
            keys = rest;
        }
        self.close("]");
    }
}
