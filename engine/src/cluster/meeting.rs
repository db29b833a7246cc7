//! Connecting every pair of processes. As in timely, each calls those with lower numbers. It does
//! so twice: for the heartbeat, and then for the data.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use super::channel::{Channel, POLL, Role};
use super::heartbeat::Heartbeat;
use super::link::Link;
use super::terms::Terms;
use super::{Alarm, Cluster, ClusterError};
use crate::Error;

/// The time for a host to accept a call, and for a caller to state its terms.
const PROMPTLY: Duration = Duration::from_secs(3);
/// After a refusal, processes that start within this time still learn the reason.
const LINGER: Duration = Duration::from_secs(3);
/// The most callers that are heard at once, so that a few silent ones keep nobody waiting.
const MOST_CALLERS: usize = 128;

/// A link to each process but this one. Their heartbeats are kept on threads of `scope`.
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
        keep: &|heartbeat| _ = scope.spawn(move || heartbeat.keep(alarm)),
        terms: Terms::of(cluster),
        started: Instant::now(),
        alarmed: OnceLock::new(),
        strangers: AtomicUsize::new(0),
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
    let mut absences: Vec<_> = seats.iter().enumerate().filter_map(absence).collect();
    if !absences.is_empty() && meeting.strangers.load(Relaxed) > 0 {
        absences.push(format!("process {process} turned away a caller that had not its key"));
    }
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
    keep: &'a (dyn Fn(Heartbeat) + Sync),
    terms: Terms,
    started: Instant,
    alarmed: OnceLock<Instant>,
    /// The calls that were turned away for want of the key.
    strangers: AtomicUsize,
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

    fn dial(&self, peer: usize) -> io::Result<(Channel, Terms)> {
        let mut socket = Err(io::Error::other("the name has no address"));
        for address in self.cluster.hosts[peer].to_socket_addrs()? {
            socket = socket.or_else(|_| TcpStream::connect_timeout(&address, PROMPTLY));
        }
        self.shake_hands(socket?, Role::Caller, &|| self.is_open()).map_err(|error| {
            io::Error::other(match error.kind() {
                ErrorKind::TimedOut => "the port is open, but nothing answers",
                _ => "what has the port is another program or version, or has another key",
            })
        })
    }

    /// `seats` are those of the processes after this one.
    fn answer_all(&self, listener: &TcpListener, seats: &mut [Seat]) {
        let (arrive, arrivals) = mpsc::channel();
        let is_seating = AtomicBool::new(true);
        thread::scope(|scope| {
            let (mut callers, mut heartbeats) = (Vec::new(), BTreeMap::new());
            while seats.iter().any(Seat::is_empty) && self.is_open() {
                callers.retain(|caller: &ScopedJoinHandle<'_, ()>| !caller.is_finished());
                for socket in
                    listener.incoming().take(MOST_CALLERS - callers.len()).map_while(Result::ok)
                {
                    let is_patient =
                        |called: Instant| called.elapsed() < PROMPTLY && is_seating.load(Relaxed);
                    let (called, arrive) = (Instant::now(), &arrive);
                    let hear = move || match self
                        .shake_hands(socket, Role::Listener, &|| is_patient(called))
                    {
                        Ok(caller) => _ = arrive.send(caller),
                        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                            self.strangers.fetch_add(1, Relaxed);
                        }
                        // Whatever else may call at the port is ignored.
                        Err(_) => {}
                    };
                    callers.extend(thread::Builder::new().spawn_scoped(scope, hear));
                }
                if let Ok((line, theirs)) = arrivals.recv_timeout(POLL) {
                    self.answer(line, &theirs, seats, &mut heartbeats);
                }
            }
            is_seating.store(false, Relaxed);
        });
    }

    /// Answers a caller that has the key. `heartbeats` has the first call of those that have not
    /// made their second.
    fn answer(
        &self,
        mut line: Channel,
        theirs: &Terms,
        seats: &mut [Seat],
        heartbeats: &mut BTreeMap<usize, Channel>,
    ) {
        if line.say(&self.terms.to_string()).is_ok() {
            let peer = theirs.process;
            let place = peer.checked_sub(self.cluster.process + 1);
            let seat = place.and_then(|at| seats.get_mut(at)).filter(|seat| seat.is_empty());
            match (self.admits(theirs, seat.is_some()), seat, heartbeats.remove(&peer)) {
                (_, None, _) => {}
                (false, Some(seat), _) => *seat = Seat::Refused,
                (true, Some(_), None) => _ = heartbeats.insert(peer, line),
                (true, Some(seat), Some(first)) => {
                    *seat = self
                        .seat(peer, first, line)
                        .unwrap_or_else(|error| Seat::Empty(Some(error)));
                }
            }
        }
    }

    /// Opens a channel and hears the other's terms. A caller states its own first.
    fn shake_hands(
        &self,
        socket: TcpStream,
        role: Role,
        is_patient: &dyn Fn() -> bool,
    ) -> io::Result<(Channel, Terms)> {
        let mut line = Channel::open(socket, &self.cluster.key, role, is_patient)?;
        if role == Role::Caller {
            line.say(&self.terms.to_string())?;
        }
        while is_patient() {
            if let Some(note) = line.hear()? {
                return Ok((line, Terms::parse(&note).ok_or(ErrorKind::InvalidData)?));
            }
        }
        Err(ErrorKind::TimedOut.into())
    }

    /// Whether a process belongs to this cluster. If not, the alarm is raised.
    fn admits(&self, theirs: &Terms, is_expected: bool) -> bool {
        let misplaced = || {
            ClusterError::Peer(format!(
                "process {} met a process {} that it did not expect: the lists of hosts differ, or \
                 two processes have one number",
                self.cluster.process, theirs.process
            ))
        };
        let refusal = self.terms.compare(theirs).err().or((!is_expected).then(misplaced));
        refusal.map(|refusal| self.alarm.raise(refusal)).is_none()
    }

    fn seat(&self, peer: usize, line: Channel, data: Channel) -> io::Result<Seat> {
        data.receiver.block()?;
        (self.keep)(Heartbeat { peer, line, data: data.sender.socket.try_clone()? });
        Ok(Seat::Taken(Link::new(peer, data, Arc::clone(self.alarm))))
    }
}
