//! The dataflow: in each round, every worker sends one parcel to every worker.
//!
//! A round is a timestamp. No worker starts a round before timely has shown the last to be
//! complete, so at most two rounds' parcels exist at once, however unequal the machines.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::thread;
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
use super::lifeline::POLL;
use super::link::Link;
use crate::limits::Meter;
use crate::{Error, Limit};

/// As much as a main thread has, so that a problem that runs there runs here.
const STACK: usize = 8 << 20;

/// Where a worker stands, sent with each of its parcels.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    /// A hash of the search that it believes to be running.
    pub signature: u64,
    /// The states of the current layer that it has yet to expand.
    pub waiting: u64,
    pub expanded: u64,
    pub generated: u64,
    pub stored: u64,
    pub peak_bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Parcel {
    round: u64,
    from: usize,
    to: u64,
    pub tally: Tally,
    /// Packed states, end to end.
    #[serde(with = "serde_bytes")]
    pub states: Vec<u8>,
}

#[derive(Debug, Default)]
struct Inbox {
    parcels: Vec<Parcel>,
    /// The rounds before this one have arrived whole.
    complete: u64,
}

/// One worker's end of the dataflow.
pub(super) struct Exchange<'a> {
    pub alarm: &'a Alarm,
    input: InputHandleVec<u64, Parcel>,
    inbox: Rc<RefCell<Inbox>>,
    worker: Worker,
}

type Work<'a, T> = &'a (dyn Fn(&mut Exchange<'_>, &mut Meter<'_>) -> Result<T, Error> + Sync);

/// Does `work` on each of this process's workers, and returns the result of the first, which is the
/// calling thread and has the caller's meter. A failure of any raises the alarm.
pub(super) fn on_workers<T>(
    links: &[Option<Link>],
    threads: usize,
    alarm: &Alarm,
    meter: &mut Meter<'_>,
    work: Work<'_, T>,
) -> Result<T, Error> {
    let hooks = Hooks::default();
    let local = ProcessBuilder::new_typed_vector(threads, hooks.refill.clone(), None);
    let links = links.iter().map(|link| link.as_ref().map(Link::lend)).collect();
    let (mut builders, network) =
        initialize_networking_from_sockets(local, links, alarm.process, threads, hooks)
            .map_err(|error| Error::input(format!("cannot start the network threads: {error}")))?;
    let serve = |builder, meter: &mut Meter<'_>| {
        let mut exchange = Exchange::new(builder, alarm);
        // Unwinding through timely would make its other threads panic too.
        let result = catch_unwind(AssertUnwindSafe(|| work(&mut exchange, meter)));
        match &result {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => _ = alarm.raise(meter.explain(error.clone())),
            Err(_) => alarm.raise_panic(),
        }
        exchange.close();
        result
    };
    let mut silent = meter.search.clone();
    silent.progress = None;
    let result = thread::scope(|scope| {
        let start = |builder| {
            let job = || serve(builder, &mut Meter::new(&silent)).map(drop);
            let helper = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, job);
            helper.expect("timely cannot go on without one of its workers")
        };
        let helpers: Vec<_> = builders.drain(1..).map(start).collect();
        let result = serve(builders.remove(0), meter);
        helpers.into_iter().try_for_each(|helper| helper.join()?).and(result)
    });
    drop(network);
    result.unwrap_or_else(|panic| resume_unwind(panic))
}

impl<'a> Exchange<'a> {
    fn new(builder: TcpBuilder, alarm: &'a Alarm) -> Self {
        // Without a clock, a worker spins instead of parking.
        let clock = Some(Instant::now());
        let mut worker =
            Worker::new(WorkerConfig::default(), Allocator::Tcp(builder.build()), clock);
        let (mut input, inbox) = (InputHandleVec::new(), Rc::<RefCell<Inbox>>::default());
        worker.dataflow(|scope| {
            let (inbox, route) = (Rc::clone(&inbox), pact::Exchange::new(|it: &Parcel| it.to));
            input.to_stream(scope).sink(route, "Deliver", move |(arrivals, frontier)| {
                let mut inbox = inbox.borrow_mut();
                arrivals.for_each(|_, parcels| inbox.parcels.append(parcels));
                inbox.complete = frontier.frontier().first().copied().unwrap_or(u64::MAX);
            });
        });
        Self { alarm, input, inbox, worker }
    }

    /// This worker's number in the whole cluster.
    pub fn index(&self) -> usize {
        self.worker.index()
    }

    pub fn workers(&self) -> usize {
        self.worker.peers()
    }

    /// Sends each worker its states, and returns what each sent here, in the order of the workers.
    pub fn round(
        &mut self,
        tally: Tally,
        shares: Vec<Vec<u8>>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Parcel>, Limit> {
        let (round, from) = (*self.input.time(), self.index());
        for (to, states) in (0..).zip(shares) {
            self.input.send(Parcel { round, from, to, tally, states });
        }
        self.input.advance_to(round + 1);
        while self.inbox.borrow().complete <= round {
            self.alarm.check()?;
            meter.look()?;
            self.worker.step_or_park(Some(POLL));
        }
        let waiting = &mut self.inbox.borrow_mut().parcels;
        let mut parcels: Vec<_> = waiting.extract_if(.., |parcel| parcel.round == round).collect();
        parcels.sort_unstable_by_key(|parcel| parcel.from);
        Ok(parcels)
    }

    /// Stays until every worker has heard the last from this one. After an alarm it takes no further
    /// step, so that no round seems complete without its parcels.
    fn close(self) {
        let Self { alarm, input, mut worker, .. } = self;
        input.close();
        while alarm.check().is_ok() && worker.step_or_park(Some(POLL)) {}
    }
}
