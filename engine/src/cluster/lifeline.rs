//! The connection on which two processes show that they live, and say how they end. It has a thread
//! of its own, so that a peer that is only busy is never taken for dead.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use super::{Alarm, ClusterError};
use crate::{Error, Limit};

/// How long any wait goes without a look at the alarm.
pub(super) const POLL: Duration = Duration::from_millis(20);
const PULSE: Duration = Duration::from_secs(1);
const SILENCE: Duration = Duration::from_secs(15);
const LONGEST_NOTE: usize = 1 << 16;
const FINISHED: &str = "finished";

/// A socket that carries notes: short texts, each ended by a NUL.
#[derive(Debug)]
pub(super) struct Line {
    pub socket: TcpStream,
    partial: Vec<u8>,
}

impl Line {
    pub fn new(socket: TcpStream) -> io::Result<Self> {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(POLL))?;
        Ok(Self { socket, partial: Vec::new() })
    }

    pub fn say(&mut self, note: &str) -> io::Result<()> {
        let note = note[..note.floor_char_boundary(LONGEST_NOTE)].replace('\0', " ");
        self.socket.write_all((note + "\0").as_bytes())
    }

    /// The next note, if it comes soon. Nothing is read beyond it, since that may be timely's.
    pub fn hear(&mut self) -> io::Result<Option<String>> {
        use ErrorKind::{Interrupted, TimedOut, WouldBlock};
        while self.partial.len() <= LONGEST_NOTE {
            let mut byte = [0];
            match self.socket.read(&mut byte) {
                Ok(0) => return Err(io::Error::other("it closed the connection")),
                Ok(_) if byte == [0] => {
                    let note = std::mem::take(&mut self.partial);
                    return Ok(Some(String::from_utf8_lossy(&note).into_owned()));
                }
                Ok(_) => self.partial.extend(byte),
                Err(error) if matches!(error.kind(), Interrupted | TimedOut | WouldBlock) => {
                    return Ok(None);
                }
                Err(error) => return Err(error),
            }
        }
        Err(ErrorKind::InvalidData.into())
    }
}

#[derive(Debug)]
pub(super) struct Lifeline {
    pub peer: usize,
    pub line: Line,
    /// The socket that timely uses, to be shut when nothing more may be awaited on it.
    pub data: TcpStream,
}

impl Lifeline {
    /// Returns when both ends have finished, or the alarm is raised and the peer has been told.
    pub fn keep(mut self, alarm: &Alarm) {
        if self.watch(alarm).is_err() {
            alarm.raise_loss(self.peer, "its connection closed");
        }
        if let Some(cause) = alarm.cause() {
            _ = self.line.say(&farewell(cause, alarm.process));
            _ = self.data.shutdown(Shutdown::Both);
        }
        // To close a socket with bytes unread resets it, which could destroy the last note.
        _ = self.line.socket.shutdown(Shutdown::Write);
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
