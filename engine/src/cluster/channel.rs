//! A connection that only holders of the cluster's key can make, read or alter.
//!
//! It is the Noise protocol `NNpsk0`, as `snow` implements it. Each of its messages follows its
//! length, in two bytes with the higher first. Nothing that a peer sends is passed on before it has
//! been authenticated.

use std::fmt;
use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

use snow::params::HashChoice;
use snow::resolvers::{CryptoResolver, DefaultResolver};
use snow::{Builder, StatelessTransportState};

const PROTOCOL: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
const PROLOGUE: &[u8] = b"statewave cluster";
const TAG: usize = 16;
/// The most bytes that one message carries.
pub(super) const LONGEST: usize = u16::MAX as usize - TAG;
/// How long any wait goes without a look at the alarm.
pub(super) const POLL: Duration = Duration::from_millis(20);

/// What every process of a cluster knows. The default is for processes on one machine.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Key([u8; 32]);

impl Key {
    pub fn new(secret: &str) -> Self {
        let (mut key, hash) = ([0; 32], DefaultResolver.resolve_hash(&HashChoice::Blake2s));
        let mut hash = hash.expect("the feature `use-blake2` is on");
        hash.input(secret.as_bytes());
        hash.result(&mut key);
        Self(key)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

/// Which end of a connection this is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Caller,
    Listener,
}

#[derive(Debug)]
pub(super) struct Channel {
    pub sender: Outgoing,
    pub receiver: Incoming,
}

#[derive(Debug)]
pub(super) struct Outgoing {
    pub socket: TcpStream,
    cipher: Arc<StatelessTransportState>,
    sent: u64,
    frame: Vec<u8>,
}

#[derive(Debug)]
pub(super) struct Incoming {
    frames: Framer,
    cipher: Arc<StatelessTransportState>,
    received: u64,
    message: Vec<u8>,
}

/// Cuts what arrives into messages.
#[derive(Debug)]
struct Framer {
    socket: TcpStream,
    /// A length and its message, of which `filled` bytes have come.
    frame: Vec<u8>,
    filled: usize,
}

/// The error for bytes that were not made with the key.
fn forged(_: snow::Error) -> io::Error {
    ErrorKind::PermissionDenied.into()
}

impl Channel {
    /// Shakes hands, waiting for as long as `is_patient` says. A listener may have been sent a copy
    /// of an old handshake, so only the first message that it receives proves the caller's key.
    pub fn open(
        socket: TcpStream,
        key: &Key,
        role: Role,
        is_patient: &dyn Fn() -> bool,
    ) -> io::Result<Self> {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        let handshake = || {
            let builder = Builder::new(PROTOCOL.parse()?).psk(0, &key.0)?.prologue(PROLOGUE)?;
            if role == Role::Caller { builder.build_initiator() } else { builder.build_responder() }
        };
        let mut handshake = handshake().map_err(io::Error::other)?;
        let mut frames = Framer { socket: socket.try_clone()?, frame: Vec::new(), filled: 0 };
        frames.socket.set_read_timeout(Some(POLL))?;
        let mut frame = Vec::new();
        while !handshake.is_handshake_finished() {
            if handshake.is_my_turn() {
                send(&socket, &mut frame, 64, |frame| handshake.write_message(&[], frame))?;
            } else if let Some(message) = frames.next()? {
                handshake.read_message(message, &mut []).map_err(forged)?;
            } else if !is_patient() {
                return Err(ErrorKind::TimedOut.into());
            }
        }
        let cipher = Arc::new(handshake.into_stateless_transport_mode().map_err(io::Error::other)?);
        Ok(Self {
            sender: Outgoing { socket, cipher: Arc::clone(&cipher), sent: 0, frame },
            receiver: Incoming { frames, cipher, received: 0, message: Vec::new() },
        })
    }

    /// Sends a short text as one message.
    pub fn say(&mut self, note: &str) -> io::Result<()> {
        self.sender.send(&note.as_bytes()[..note.floor_char_boundary(LONGEST)])
    }

    /// The next text, if it comes soon.
    pub fn hear(&mut self) -> io::Result<Option<String>> {
        Ok(self.receiver.receive()?.map(|note| String::from_utf8_lossy(note).into_owned()))
    }
}

/// Sends the message, of at most `most` bytes, that `write` makes.
fn send(
    mut socket: &TcpStream,
    frame: &mut Vec<u8>,
    most: usize,
    write: impl FnOnce(&mut [u8]) -> Result<usize, snow::Error>,
) -> io::Result<()> {
    frame.resize(2 + most, 0);
    let len = write(&mut frame[2..]).map_err(io::Error::other)?;
    frame[..2].copy_from_slice(&(len as u16).to_be_bytes());
    socket.write_all(&frame[..2 + len])
}

impl Outgoing {
    /// Sends at most [`LONGEST`] bytes.
    pub fn send(&mut self, message: &[u8]) -> io::Result<()> {
        let Self { socket, cipher, sent, frame } = self;
        let nonce = std::mem::replace(sent, *sent + 1);
        send(socket, frame, message.len() + TAG, |frame| {
            cipher.write_message(nonce, message, frame)
        })
    }
}

impl Incoming {
    /// Makes every later read wait until something comes.
    pub fn block(&self) -> io::Result<()> {
        self.frames.socket.set_read_timeout(None)
    }

    /// The next message, or `None` if it is not whole yet.
    pub fn receive(&mut self) -> io::Result<Option<&[u8]>> {
        let Some(frame) = self.frames.next()? else { return Ok(None) };
        self.message.resize(frame.len(), 0);
        let len =
            self.cipher.read_message(self.received, frame, &mut self.message).map_err(forged)?;
        self.received += 1;
        Ok(Some(&self.message[..len]))
    }
}

impl Framer {
    /// Reads once, so that a peer that sends slowly cannot keep its reader from other duties.
    fn next(&mut self) -> io::Result<Option<&[u8]>> {
        use ErrorKind::{Interrupted, TimedOut, UnexpectedEof, WouldBlock};
        self.frame.resize(self.len(), 0);
        match self.socket.read(&mut self.frame[self.filled..]) {
            Ok(0) => return Err(UnexpectedEof.into()),
            Ok(len) => self.filled += len,
            Err(error) if matches!(error.kind(), Interrupted | TimedOut | WouldBlock) => {}
            Err(error) => return Err(error),
        }
        if self.filled < self.len() {
            return Ok(None);
        }
        self.filled = 0;
        Ok(Some(&self.frame[2..]))
    }

    /// The bytes of the frame, as far as they are known.
    fn len(&self) -> usize {
        let length = self.frame[..self.filled].first_chunk();
        2 + length.map_or(0, |&length| usize::from(u16::from_be_bytes(length)))
    }
}
