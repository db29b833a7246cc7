//! What two processes tell each other first, once both have shown the key. It is text, so that any two versions can at least find
//! that they differ.

use std::fmt;

use super::{Cluster, ClusterError};
use crate::text::fingerprint;

const OPENING: &str = "statewave cluster";

/// Something that all processes must have alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Term {
    name: String,
    value: String,
}

impl Term {
    pub fn new(name: &str, value: &str) -> Self {
        let is_legible = value.len() <= 40 && !value.contains(char::is_control);
        let value = if is_legible { value.to_owned() } else { fingerprint(value.as_bytes()) };
        Self { name: name.replace(char::is_control, " "), value }
    }
}

#[derive(Debug)]
pub(super) struct Terms {
    pub process: usize,
    terms: Vec<Term>,
}

impl Terms {
    pub fn of(cluster: &Cluster) -> Self {
        let mut terms = vec![
            Term::new("version", env!("CARGO_PKG_VERSION")),
            Term::new("number of hosts", &cluster.hosts.len().to_string()),
            Term::new("number of threads", &cluster.threads.to_string()),
        ];
        terms.extend_from_slice(&cluster.terms);
        Self { process: cluster.process, terms }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut lines = text.strip_prefix(OPENING)?.lines();
        let process = lines.next()?.trim().parse().ok()?;
        let term = |line: &str| line.split_once('\t').map(|(name, value)| Term::new(name, value));
        Some(Self { process, terms: lines.map(term).collect::<Option<_>>()? })
    }

    /// Fails at the first term on which two processes differ.
    pub fn compare(&self, other: &Self) -> Result<(), ClusterError> {
        let [low, high] = if self.process < other.process { [self, other] } else { [other, self] };
        for Term { name, .. } in low.terms.iter().chain(&high.terms) {
            let (ours, theirs) = (low.value(name), high.value(name));
            if ours != theirs {
                return Err(ClusterError::Peer(format!(
                    "the processes must have the same {name}, but process {} has `{ours}` and \
                     process {} has `{theirs}`",
                    low.process, high.process
                )));
            }
        }
        Ok(())
    }

    fn value(&self, name: &str) -> String {
        let named = self.terms.iter().filter(|term| term.name == name);
        named.map(|term| &*term.value).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{OPENING} {}", self.process)?;
        self.terms.iter().try_for_each(|Term { name, value }| writeln!(f, "{name}\t{value}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Source;

    #[test]
    fn another_version_is_understood_and_refused() {
        let cluster = Cluster::new(&Source::new("hosts", "a:1\nb:1"), 1).unwrap();
        let ours = Terms::of(&cluster.agree_on("input", "two\nlines"));
        assert!(ours.compare(&Terms::parse(&ours.to_string()).unwrap()).is_ok());
        let theirs = Terms::parse("statewave cluster 0\nversion\t99.0.0\nnovelty\t1\n").unwrap();
        let message = ours.compare(&theirs).unwrap_err().to_string();
        assert!(message.contains("same version, but process 0 has `99.0.0`"), "{message}");
        assert!(Terms::parse("GET / HTTP/1.1\n").is_none());
    }
}
