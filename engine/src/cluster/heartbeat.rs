//! The connection on which two processes show that they live, and say how they end. It has a thread
//! of its own, so that a peer that is only busy is never taken for dead.

use std::io;
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use super::channel::Channel;
use super::{Alarm, ClusterError};
use crate::{Error, Limit};

const PULSE: Duration = Duration::from_secs(1);
const SILENCE: Duration = Duration::from_secs(15);
const FINISHED: &str = "finished";

#[derive(Debug)]
pub(super) struct Heartbeat {
    pub peer: usize,
    pub line: Channel,
    /// The socket that timely uses, to be shut when nothing more may be awaited on it.
    pub data: TcpStream,
}

impl Heartbeat {
    /// Returns when both ends have finished, or the alarm is raised and the peer has been told.
    pub fn keep(mut self, alarm: &Alarm) {
        match self.watch(alarm) {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                alarm.raise_loss(self.peer, "its messages were altered on the way");
            }
            Err(_) => alarm.raise_loss(self.peer, "its connection closed"),
        }
        if let Some(cause) = alarm.cause() {
            _ = self.line.say(&farewell(cause, alarm.process));
            _ = self.data.shutdown(Shutdown::Both);
        }
        // To close a socket with bytes unread resets it, which could destroy the last note.
        _ = self.line.sender.socket.shutdown(Shutdown::Write);
        let closed = Instant::now();
        while closed.elapsed() < PULSE && self.line.hear().is_ok() {}
    }

    fn watch(&mut self, alarm: &Alarm) -> io::Result<()> {
        let (mut said, mut heard) = (Instant::now(), Instant::now());
        let (mut is_finished, mut is_peer_finished) = (false, false);
        while alarm.cause().is_none() && !(is_finished && is_peer_finished) {
            match self.line.hear()? {
                None if heard.elapsed() > SILENCE => {
                    alarm.raise_loss(self.peer, &format!("it has been silent for {SILENCE:?}"));
                }
                None => {}
                Some(note) if note.is_empty() => heard = Instant::now(),
                Some(note) if note == FINISHED => is_peer_finished = true,
                Some(note) => _ = alarm.raise(cause_in(note)),
            }
            // If a note cannot be sent, the peer's farewell may still be waiting to be heard.
            if alarm.is_finished() && !is_finished {
                is_finished = true;
                _ = self.data.shutdown(Shutdown::Write);
                _ = self.line.say(FINISHED);
            } else if said.elapsed() >= PULSE {
                said = Instant::now();
                _ = self.line.say("");
            }
        }
        Ok(())
    }
}

/// A cause in words that hold for every process, so that it can be passed on.
fn farewell(cause: &ClusterError, this: usize) -> String {
    match cause {
        ClusterError::Local(Error::Stopped(stopped)) => format!("{} {this}", stopped.limit.name()),
        ClusterError::Stopped { process, limit } => format!("{} {process}", limit.name()),
        ClusterError::Local(error) => format!("process {this}: {error}"),
        ClusterError::Peer(message) => message.clone(),
    }
}

fn cause_in(farewell: String) -> ClusterError {
    let limits = [Limit::Time, Limit::Memory, Limit::States, Limit::Cost, Limit::Cancelled];
    let stopped = farewell.split_once(' ').and_then(|(name, process)| {
        let limit = limits.into_iter().find(|limit| limit.name() == name)?;
        Some(ClusterError::Stopped { process: process.parse().ok()?, limit })
    });
    stopped.unwrap_or(ClusterError::Peer(farewell))
}
