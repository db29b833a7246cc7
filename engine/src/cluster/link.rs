//! A socket as timely sees it: one that never fails.
//!
//! Timely's network threads panic on an error, and on a stream that ends without its closing
//! message. A link raises the alarm instead, discards what cannot be sent, and ends what it has
//! received in good order. The socket itself stays open, for the next search.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;

use super::Alarm;
use super::channel::{Channel, Incoming, LONGEST, Outgoing, POLL};

/// How long the heartbeat has to tell why a peer went, which this socket cannot.
const GRACE: Duration = Duration::from_secs(3);
const CLOSING: MessageHeader =
    MessageHeader { channel: 0, source: 0, target_lower: 0, target_upper: 0, length: 0, seqno: 0 };

#[derive(Debug)]
pub(super) struct Link {
    wire: Arc<Wire>,
    /// The bytes of the current message that timely has read, and those that it has not.
    given: usize,
    left: usize,
    is_closing: bool,
}

#[derive(Debug)]
struct Wire {
    peer: usize,
    sender: Mutex<Outgoing>,
    receiver: Mutex<Incoming>,
    alarm: Arc<Alarm>,
    /// Bytes from the start of the current message, which may run on into the next search.
    received: Mutex<Vec<u8>>,
}

impl Link {
    pub fn new(peer: usize, channel: Channel, alarm: Arc<Alarm>) -> Self {
        let (sender, receiver) = (Mutex::new(channel.sender), Mutex::new(channel.receiver));
        let wire = Arc::new(Wire { peer, sender, receiver, alarm, received: Mutex::default() });
        Self { wire, given: 0, left: 0, is_closing: false }
    }

    /// Another handle, for one search.
    pub fn lend(&self) -> Self {
        Self { wire: Arc::clone(&self.wire), given: 0, left: 0, is_closing: false }
    }
}

impl Wire {
    /// Reads until `received` starts with a whole message, which on failure is the closing one.
    fn next_message(&self, received: &mut Vec<u8>) -> io::Result<MessageHeader> {
        let mut receiver = self.receiver.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            if let Some(header) = MessageHeader::try_read(received) {
                return Ok(header);
            }
            match receiver.receive() {
                Ok(message) => received.extend_from_slice(message.unwrap_or_default()),
                Err(_) => {
                    self.fail();
                    received.clear();
                    CLOSING.write_to(received)?;
                }
            }
        }
    }

    fn fail(&self) {
        let failed = Instant::now();
        while self.alarm.cause().is_none() && failed.elapsed() < GRACE {
            std::thread::sleep(POLL);
        }
        self.alarm.raise_loss(self.peer, "it left before the search ended");
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut received = self.wire.received.lock().unwrap_or_else(PoisonError::into_inner);
        if self.left == 0 && !self.is_closing {
            let header = self.wire.next_message(&mut received)?;
            (self.left, self.is_closing) = (header.required_bytes(), header.length == 0);
        }
        let len = self.left.min(buffer.len());
        buffer[..len].copy_from_slice(&received[self.given..][..len]);
        (self.given, self.left) = (self.given + len, self.left - len);
        if self.left == 0 {
            received.drain(..std::mem::take(&mut self.given));
        }
        Ok(len)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut sender = self.wire.sender.lock().unwrap_or_else(PoisonError::into_inner);
        if bytes.chunks(LONGEST).try_for_each(|message| sender.send(message)).is_err() {
            self.wire.fail();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(self.lend())
    }

    /// Timely asks only for blocking, which the socket already does.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, _: Shutdown) -> io::Result<()> {
        Ok(())
    }
}
