//! Connecting every pair of processes. As in timely, each calls those with lower numbers. It does
//! so twice: for the lifeline, and then for the data.

use std::collections::BTreeMap;
use std::io;
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use super::greeting::Greeting;
use super::lifeline::{Lifeline, Line, POLL};
use super::link::Link;
use super::{Alarm, Cluster, ClusterError};
use crate::Error;

/// The time for a host to accept a call, and for a caller to greet.
const PROMPTLY: Duration = Duration::from_secs(3);
/// After a refusal, processes that start within this time still learn the reason.
const LINGER: Duration = Duration::from_secs(3);

/// A link to each process but this one. Their lifelines are kept on threads of `scope`.
pub(super) fn meet<'scope>(
    cluster: &'scope Cluster,
    alarm: &'scope Arc<Alarm>,
    scope: &'scope Scope<'scope, '_>,
) -> Result<Vec<Option<Link>>, ClusterError> {
    let (process, address) = (cluster.process, &cluster.hosts[cluster.process]);
    let listener = TcpListener::bind(address)
        .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
        .map_err(|error| Error::input(format!("cannot listen on {address}: {error}")))?;
    let meeting = Meeting {
        cluster,
        alarm,
        keep: &|lifeline| _ = scope.spawn(move || lifeline.keep(alarm)),
        greeting: Greeting::of(cluster),
        started: Instant::now(),
        alarmed: OnceLock::new(),
    };
    let mut seats: Vec<_> = cluster.hosts.iter().map(|_| Seat::Empty(None)).collect();
    let (lower, rest) = seats.split_at_mut(process);
    thread::scope(|both| {
        both.spawn(|| meeting.call_all(lower));
        meeting.answer_all(&listener, &mut rest[1..]);
    });
    let absence = |(peer, seat): (usize, &Seat)| match seat {
        Seat::Empty(error) if peer != process => Some(format!(
            "process {peer} ({}) did not join within {:?}{}",
            cluster.hosts[peer],
            cluster.wait,
            error.as_ref().map_or(String::new(), |error| format!(": {error}"))
        )),
        _ => None,
    };
    let absences: Vec<_> = seats.iter().enumerate().filter_map(absence).collect();
    if alarm.cause().is_some() || !absences.is_empty() {
        return Err(alarm.raise(ClusterError::Peer(absences.join("\n"))));
    }
    let link = |seat| if let Seat::Taken(link) = seat { Some(link) } else { None };
    Ok(seats.into_iter().map(link).collect())
}

enum Seat {
    /// With what went wrong at the last call.
    Empty(Option<io::Error>),
    Refused,
    Taken(Link),
}

impl Seat {
    fn is_empty(&self) -> bool {
        matches!(self, Self::Empty(_))
    }
}

struct Meeting<'a> {
    cluster: &'a Cluster,
    alarm: &'a Arc<Alarm>,
    keep: &'a (dyn Fn(Lifeline) + Sync),
    greeting: Greeting,
    started: Instant,
    alarmed: OnceLock<Instant>,
}

impl Meeting<'_> {
    fn is_open(&self) -> bool {
        self.started.elapsed() < self.cluster.wait
            && self.alarm.cause().is_none_or(|cause| {
                matches!(cause, ClusterError::Peer(_))
                    && self.alarmed.get_or_init(Instant::now).elapsed() < LINGER
            })
    }

    fn call_all(&self, seats: &mut [Seat]) {
        while seats.iter().any(Seat::is_empty) && self.is_open() {
            for (peer, seat) in seats.iter_mut().enumerate() {
                if seat.is_empty() && self.is_open() {
                    *seat = self.call(peer).unwrap_or_else(|error| Seat::Empty(Some(error)));
                }
            }
            // A large cluster that starts slowly should not flood its network with calls.
            thread::sleep((self.started.elapsed() / 8).min(POLL * 10));
        }
    }

    fn call(&self, peer: usize) -> io::Result<Seat> {
        let (line, theirs) = self.dial(peer)?;
        if !self.admits(&theirs, theirs.process == peer) {
            return Ok(Seat::Refused);
        }
        self.seat(peer, line, self.dial(peer)?.0)
    }

    fn dial(&self, peer: usize) -> io::Result<(Line, Greeting)> {
        let mut socket = Err(io::Error::other("the name has no address"));
        for address in self.cluster.hosts[peer].to_socket_addrs()? {
            socket = socket.or_else(|_| TcpStream::connect_timeout(&address, PROMPTLY));
        }
        self.greet(socket?, Duration::MAX)
    }

    /// `seats` are those of the processes after this one.
    fn answer_all(&self, listener: &TcpListener, seats: &mut [Seat]) {
        let mut lifelines = BTreeMap::new();
        while seats.iter().any(Seat::is_empty) && self.is_open() {
            // Whatever else may call at the port is ignored.
            let caller = listener.accept().and_then(|(socket, _)| self.greet(socket, PROMPTLY));
            let Ok((line, theirs)) = caller else {
                thread::sleep(POLL);
                continue;
            };
            let peer = theirs.process;
            let place = peer.checked_sub(self.cluster.process + 1);
            let seat = place.and_then(|at| seats.get_mut(at)).filter(|seat| seat.is_empty());
            match (self.admits(&theirs, seat.is_some()), seat, lifelines.remove(&peer)) {
                (_, None, _) => {}
                (false, Some(seat), _) => *seat = Seat::Refused,
                (true, Some(_), None) => _ = lifelines.insert(peer, line),
                (true, Some(seat), Some(first)) => {
                    *seat = self
                        .seat(peer, first, line)
                        .unwrap_or_else(|error| Seat::Empty(Some(error)));
                }
            }
        }
    }

    fn greet(&self, socket: TcpStream, patience: Duration) -> io::Result<(Line, Greeting)> {
        let (mut line, called) = (Line::new(socket)?, Instant::now());
        line.say(&self.greeting.to_string())?;
        while called.elapsed() < patience && self.is_open() {
            if let Some(note) = line.hear()? {
                let stranger = || io::Error::other("another program has the port");
                return Ok((line, Greeting::parse(&note).ok_or_else(stranger)?));
            }
        }
        Err(io::Error::other("the port is open, but nothing answers"))
    }

    /// Whether a process belongs to this cluster. If not, the alarm is raised.
    fn admits(&self, theirs: &Greeting, is_expected: bool) -> bool {
        let misplaced = || {
            ClusterError::Peer(format!(
                "process {} met a process {} that it did not expect: the lists of hosts differ, or \
                 two processes have one number",
                self.cluster.process, theirs.process
            ))
        };
        let refusal = self.greeting.compare(theirs).err().or((!is_expected).then(misplaced));
        refusal.map(|refusal| self.alarm.raise(refusal)).is_none()
    }

    fn seat(&self, peer: usize, line: Line, Line { socket, .. }: Line) -> io::Result<Seat> {
        socket.set_read_timeout(None)?;
        (self.keep)(Lifeline { peer, line, data: socket.try_clone()? });
        Ok(Seat::Taken(Link::new(peer, socket, Arc::clone(self.alarm))))
    }
}
