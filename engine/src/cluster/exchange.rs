//! The dataflow: in each round, every process sends one letter to every process.
//!
//! A round is a timestamp. No process starts a round before timely has shown the last to be
//! complete, so at most two rounds' letters exist at once, however unequal the machines.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use timely::WorkerConfig;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::allocator::TcpBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{Allocator, Hooks};
use timely::dataflow::InputHandleVec;
use timely::dataflow::channels::pact;
use timely::dataflow::operators::Operator;
use timely::worker::Worker;

use super::Alarm;
use super::channel::POLL;
use super::link::Link;
use crate::limits::Meter;
use crate::solvers::layered::{Exchange, Parcel, Tally};
use crate::{Error, Limit};

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Letter {
    round: u64,
    from: usize,
    to: u64,
    tally: Tally,
    /// Packed states, end to end.
    #[serde(with = "serde_bytes")]
    states: Vec<u8>,
}

#[derive(Debug, Default)]
struct Inbox {
    letters: Vec<Letter>,
    /// The rounds before this one have arrived whole.
    complete: u64,
}

/// One process's end of the dataflow.
pub(super) struct Dataflow<'a> {
    alarm: &'a Alarm,
    input: InputHandleVec<u64, Letter>,
    inbox: Rc<RefCell<Inbox>>,
    worker: Worker,
}

type Work<'a> = &'a mut dyn FnMut(&mut Dataflow<'_>) -> Result<(), Error>;

/// Does `work` as this process's one timely worker. Its failure raises the alarm.
pub(super) fn connected(
    links: &[Option<Link>],
    alarm: &Alarm,
    work: Work<'_>,
) -> Result<(), Error> {
    let hooks = Hooks::default();
    let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
    let links = links.iter().map(|link| link.as_ref().map(Link::lend)).collect();
    let (mut builders, network) =
        initialize_networking_from_sockets(local, links, alarm.process, 1, hooks)
            .map_err(|error| Error::input(format!("cannot start the network threads: {error}")))?;
    let mut dataflow = Dataflow::new(builders.remove(0), alarm);
    // Unwinding through timely would make its other threads panic too.
    let result = catch_unwind(AssertUnwindSafe(|| work(&mut dataflow)));
    match &result {
        Ok(Ok(())) => {}
        Ok(Err(error)) => _ = alarm.raise(error.clone()),
        Err(_) => alarm.raise_panic(),
    }
    dataflow.close();
    drop(network);
    result.map(drop).unwrap_or_else(|panic| resume_unwind(panic));
    Ok(())
}

impl<'a> Dataflow<'a> {
    fn new(builder: TcpBuilder, alarm: &'a Alarm) -> Self {
        // Without a clock, a worker spins instead of parking.
        let clock = Some(Instant::now());
        let mut worker =
            Worker::new(WorkerConfig::default(), Allocator::Tcp(builder.build()), clock);
        let (mut input, inbox) = (InputHandleVec::new(), Rc::<RefCell<Inbox>>::default());
        worker.dataflow(|scope| {
            let (inbox, route) = (Rc::clone(&inbox), pact::Exchange::new(|it: &Letter| it.to));
            input.to_stream(scope).sink(route, "Deliver", move |(arrivals, frontier)| {
                let mut inbox = inbox.borrow_mut();
                arrivals.for_each(|_, letters| inbox.letters.append(letters));
                inbox.complete = frontier.frontier().first().copied().unwrap_or(u64::MAX);
            });
        });
        Self { alarm, input, inbox, worker }
    }

    /// Stays until every process has heard the last from this one. After an alarm it takes no further
    /// step, so that no round seems complete without its letters.
    fn close(self) {
        let Self { alarm, input, mut worker, .. } = self;
        input.close();
        while alarm.check().is_ok() && worker.step_or_park(Some(POLL)) {}
    }
}

impl Exchange for Dataflow<'_> {
    fn process(&self) -> usize {
        self.worker.index()
    }

    fn processes(&self) -> usize {
        self.worker.peers()
    }

    fn round(
        &mut self,
        tally: Tally,
        shares: Vec<Vec<u8>>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Parcel>, Limit> {
        self.alarm.check()?;
        let (round, from) = (*self.input.time(), self.process());
        for (to, states) in (0..).zip(shares) {
            self.input.send(Letter { round, from, to, tally, states });
        }
        self.input.advance_to(round + 1);
        while self.inbox.borrow().complete <= round {
            self.alarm.check()?;
            meter.look()?;
            self.worker.step_or_park(Some(POLL));
        }
        let waiting = &mut self.inbox.borrow_mut().letters;
        let mut letters: Vec<_> = waiting.extract_if(.., |letter| letter.round == round).collect();
        letters.sort_unstable_by_key(|letter| letter.from);
        Ok(letters.into_iter().map(|letter| (letter.tally, letter.states)).collect())
    }
}
