//! Breadth-first search across processes, on timely dataflow.
//!
//! Every process owns the states whose hash names it, and runs the engine's layered search on them,
//! with its own threads, in memory or on disk. Timely carries each round's successors to their
//! owners (`exchange`).
//!
//! Timely takes a healthy cluster for granted: it waits for ever, prints while it connects, and
//! panics when a peer goes. So the sockets are opened here (`meeting`) and lent to it in a wrapper
//! that never fails (`link`), while a second connection to each peer carries signs of life and the
//! reason for giving up (`heartbeat`, `alarm`). Both are encrypted (`channel`).

mod alarm;
mod channel;
mod exchange;
mod heartbeat;
mod hosts;
mod link;
mod meeting;
mod peers;
mod terms;
#[cfg(test)]
mod tests;

pub use alarm::ClusterError;
pub use peers::Peers;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::Duration;

use crate::pool::or_every_core;
use crate::text::Source;
use crate::{Cancel, Error};
use alarm::Alarm;
use channel::Key;
use terms::Term;

const SHORTEST_KEY: usize = 32;
const MAKING_A_KEY: &str = "make one with `openssl rand -hex 32`, and give it to every process";

/// One process's place among several that search together, each holding a share of the states.
///
/// Every process runs the same program, which differs only in its number. The connections are
/// encrypted, and unless all are on one machine, the processes need a shared [key](Self::key).
///
/// ```no_run
/// use statewave::text::Source;
/// use statewave::{Cluster, ClusterError, Problem, Search};
///
/// fn count(problem: &impl Problem, process: usize) -> Result<u64, ClusterError> {
///     let cluster = Cluster::new(&Source::open("hosts.txt")?, process)?.threads(8);
///     let cluster = cluster.key(Source::open("cluster.key")?.text())?;
///     cluster.run(|peers| Ok(peers.explore(&Search::new(), problem)?.states()))
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Cluster {
    hosts: Vec<String>,
    process: usize,
    key: Key,
    threads: usize,
    wait: Duration,
    cancel: Cancel,
    terms: Vec<Term>,
}

impl Cluster {
    /// `hosts` has a `host:port` a line, and `process` is this one's place there, from 0. Nothing
    /// is opened before [`run`](Self::run).
    ///
    /// # Errors
    /// If a line is no address, or there is none for `process`.
    pub fn new(hosts: &Source, process: usize) -> Result<Self, Error> {
        Ok(Self {
            hosts: hosts::read(hosts, process)?,
            process,
            key: Key::default(),
            threads: or_every_core(0),
            wait: Duration::from_secs(60),
            cancel: Cancel::new(),
            terms: Vec::new(),
        })
    }

    /// The secret that every process has, and that a caller must prove before it is heard. Blanks
    /// around it do not count. Make it at random, as `openssl rand -hex 32` does: whoever records a
    /// handshake can try guesses against it.
    ///
    /// # Errors
    /// If it has fewer than 32 characters.
    pub fn key(self, secret: &str) -> Result<Self, Error> {
        if secret.trim().chars().count() < SHORTEST_KEY {
            return Err(Error::input(format!(
                "a cluster's key needs at least {SHORTEST_KEY} characters; {MAKING_A_KEY}"
            )));
        }
        Ok(Self { key: Key::new(secret.trim()), ..self })
    }

    /// The threads in each process, which must be as many in all. The default, 0, is one for each
    /// core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: or_every_core(threads), ..self }
    }

    /// How long to wait for the other processes to start. The default is a minute.
    pub fn wait(self, wait: Duration) -> Self {
        Self { wait, ..self }
    }

    /// Gives up when `cancel` is raised. A failure anywhere in the cluster raises it too, so that
    /// it can end this process's own work, such as preparation.
    pub fn cancelled_by(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Refuses to work with a process that has another value for `name`, such as its `input`. The
    /// engine's version and the numbers of processes and threads are always compared.
    pub fn agree_on(mut self, name: &str, value: &str) -> Self {
        self.terms.push(Term::new(name, value));
        self
    }

    /// Meets the other processes, does `work`, and waits until they have done theirs. Each must
    /// make the same searches in the same order.
    ///
    /// # Errors
    /// The first failure of any process, which ends them all. One that dies is missed at once, and
    /// one that falls silent after 15 seconds. Before anything is opened: if there is no key, and an
    /// address is neither `localhost` nor a loopback one.
    pub fn run<T>(
        &self,
        work: impl FnOnce(&mut Peers) -> Result<T, Error>,
    ) -> Result<T, ClusterError> {
        let remote = self.hosts.iter().find(|host| !hosts::is_loopback(host));
        if let Some(host) = remote.filter(|_| self.key == Key::default()) {
            let message = format!(
                "{host} is no loopback address, so the cluster needs a key; {MAKING_A_KEY} (with `--key-file`, or in Rust `Cluster::key`)"
            );
            return Err(Error::input(message).into());
        }
        let alarm = Arc::new(Alarm::new(self.process, self.cancel.clone()));
        let result = std::thread::scope(|scope| {
            let links = meeting::meet(self, &alarm, scope)?;
            let mut peers = Peers::new(links, self.threads, Arc::clone(&alarm));
            match catch_unwind(AssertUnwindSafe(|| work(&mut peers))) {
                Ok(Ok(value)) => {
                    alarm.finish();
                    Ok(value)
                }
                Ok(Err(error)) => Err(match (alarm.raise(error.clone()), error) {
                    // Another thread may have seen the limit first, but only this error has the
                    // statistics.
                    (ClusterError::Local(Error::Stopped(first)), Error::Stopped(last))
                        if first.limit == last.limit =>
                    {
                        Error::Stopped(last).into()
                    }
                    (cause, _) => cause,
                }),
                Err(panic) => {
                    alarm.raise_panic();
                    resume_unwind(panic)
                }
            }
        });
        result.and_then(|value| alarm.cause().cloned().map_or(Ok(value), Err))
    }
}
