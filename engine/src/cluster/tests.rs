//! The library's side, with a thread for each process. Real processes are tested with the command
//! line.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::ops::RangeInclusive;
use std::thread;

use super::*;
use crate::{Cost, Dense, Moves, Problem, Search};

#[derive(Clone, Debug, Default)]
struct Graph {
    moves: Vec<Vec<u64>>,
    starts: Vec<u64>,
    goals: Vec<u64>,
    step: Cost,
    is_undoable: bool,
    lacks_ranks: bool,
}

impl Graph {
    fn random(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let (len, is_undoable, step) = (random.u64(1..600), random.bool(), random.u64(..4));
        let mut moves = vec![Vec::new(); len as usize];
        for _ in 0..len * random.u64(1..4) {
            let (from, to) = (random.u64(..len), random.u64(..len));
            moves[from as usize].push(to);
            moves[to as usize].extend(is_undoable.then_some(from));
        }
        let mut some = || (0..random.u8(..4)).map(|_| random.u64(..len)).collect();
        Self { moves, starts: some(), goals: some(), step, is_undoable, lacks_ranks: false }
    }

    fn pair(start: u64) -> Self {
        Self { moves: vec![vec![1], vec![0]], starts: vec![start], ..Self::default() }
    }
}

impl Problem for Graph {
    type State = u64;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = u64> {
        self.starts.clone()
    }

    fn is_goal(&self, state: &u64) -> bool {
        self.goals.contains(state)
    }

    fn successors(&self, &state: &u64, out: &mut impl Moves<u64, ()>) {
        self.moves[state as usize].iter().for_each(|&next| out.push((), self.step, next));
    }

    fn costs(&self) -> RangeInclusive<Cost> {
        self.step..=self.step
    }

    fn is_undoable(&self) -> bool {
        self.is_undoable
    }

    fn as_dense(&self) -> Option<impl Dense<u64>> {
        (!self.lacks_ranks).then_some(self)
    }
}

impl Dense<u64> for Graph {
    fn bound(&self) -> u64 {
        600
    }

    fn rank(&self, &state: &u64) -> u64 {
        state
    }

    fn unrank(&self, rank: u64) -> u64 {
        rank
    }
}

fn free_addresses<const N: usize>() -> [String; N] {
    let free = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    free.map(|listener| listener.local_addr().unwrap().to_string())
}

/// How each of two processes ends: `None` for a panic, or else the message of its error, if any.
fn on_two(work: impl Fn(&mut Peers) -> Result<(), Error> + Sync) -> [Option<String>; 2] {
    let hosts = free_addresses::<2>().join("\n");
    let run =
        &|process| Cluster::new(&Source::new("hosts", &hosts), process)?.threads(2).run(&work);
    thread::scope(|scope| {
        let ends = [0, 1].map(|process| scope.spawn(move || run(process))).map(|it| it.join().ok());
        ends.map(|end| end.map(|end| end.err().map(|error| error.to_string()).unwrap_or_default()))
    })
}

#[track_caller]
fn both_fail(reason: &str, work: impl Fn(&mut Peers) -> Result<(), Error> + Sync) {
    let ends = on_two(work);
    assert!(
        ends.iter().all(|end| end.as_ref().is_some_and(|end| end.contains(reason))),
        "{ends:?}"
    );
}

#[test]
fn random_graphs_give_what_one_machine_does() {
    let ends = on_two(|peers| {
        for seed in 0..80 {
            let (graph, search) = (Graph::random(seed), Search::new());
            let (shared, alone) = (peers.explore(&search, &graph)?, search.explore(&graph)?);
            assert_eq!(shared.layers, alone.layers, "seed {seed}");
            assert_eq!(shared.stats.generated, alone.stats.generated, "seed {seed}");
            assert_eq!(shared.deepest.len(), alone.deepest.len(), "seed {seed}");
            let [shared, alone] =
                [peers.solve(&search, &graph)?, search.solve(&graph)?].map(|it| {
                    it.into_solution().unwrap().map(|found| (found.cost(), found.moves().len()))
                });
            assert_eq!(shared, alone, "seed {seed}");
        }
        Ok(())
    });
    assert_eq!(ends, [Some(String::new()), Some(String::new())]);
}

#[test]
fn unfit_and_lawless_problems_are_errors() {
    let far = Graph { moves: vec![vec![1], vec![2], vec![]], goals: vec![2], ..Graph::pair(0) };
    for (graph, reason) in [
        (Graph { lacks_ranks: true, ..Graph::pair(0) }, "the `Packed` ability"),
        (Graph { moves: vec![vec![600]], ..Graph::pair(0) }, "`Dense::rank` gave 600"),
        (Graph { is_undoable: true, ..far.clone() }, "cannot be undone"),
        (Graph { step: Cost::MAX / 2 + 1, ..far }, "overflow"),
    ] {
        both_fail(reason, |peers| peers.solve(&Search::new(), &graph).map(drop));
    }
}

#[test]
fn processes_that_part_ways_do_not_hang() {
    let explore = |peers: &mut Peers, start| peers.explore(&Search::new(), &Graph::pair(start));
    both_fail("different searches", |peers| explore(peers, peers.process() as u64).map(drop));
    both_fail("lost process 0", |peers| {
        (0..peers.process()).try_for_each(|_| explore(peers, 0).map(drop))
    });
}

#[test]
fn a_panic_in_the_problem_reaches_its_caller_and_ends_the_other_process() {
    let graph = Graph { moves: Vec::new(), ..Graph::pair(0) };
    let mut ends = on_two(|peers| peers.explore(&Search::new(), &graph).map(drop));
    ends.sort();
    assert!(matches!(&ends, [None, Some(message)] if message.contains("a bug")), "{ends:?}");
}

const KEY: &str = "the key of this test, which is long enough";

fn member(hosts: &[String], process: usize, key: &str) -> Cluster {
    let cluster = Cluster::new(&Source::new("hosts", hosts.join("\n")), process).unwrap();
    cluster.threads(1).key(key).unwrap()
}

fn count_pair(cluster: Cluster) -> Result<u64, String> {
    let counted = cluster.run(|peers| Ok(peers.explore(&Search::new(), &Graph::pair(0))?.states()));
    counted.map_err(|error| error.to_string())
}

fn connect(address: &str) -> TcpStream {
    loop {
        match TcpStream::connect(address) {
            Ok(socket) => return socket,
            Err(_) => thread::sleep(channel::POLL),
        }
    }
}

#[test]
fn a_key_is_needed_beyond_loopback_and_is_never_shown() {
    let unkeyed = Cluster::new(&Source::new("hosts", "127.0.0.1:1\nnode.invalid:1"), 0).unwrap();
    let refusal = count_pair(unkeyed.clone().wait(Duration::ZERO)).unwrap_err();
    assert!(refusal.contains("needs a key"), "{refusal}");
    assert!(unkeyed.clone().key("secret").is_err());
    assert!(format!("{:?}", unkeyed.key(KEY)).contains("key: Key(..)"));
}

#[test]
fn callers_without_the_key_are_turned_away_and_the_run_goes_on() {
    let hosts = free_addresses::<2>();
    thread::scope(|scope| {
        let first = scope.spawn(|| count_pair(member(&hosts, 0, KEY)));
        let _silent = [(); 8].map(|()| connect(&hosts[0]));
        let mut plain = connect(&hosts[0]);
        plain.write_all(b"\0\x14statewave cluster 1\n").unwrap();
        assert_eq!(plain.read(&mut [0; 64]).unwrap_or(0), 0, "it was told something");
        let other = member(&hosts, 1, &KEY.to_uppercase()).agree_on("input", "another");
        let refusal = count_pair(other.wait(Duration::from_millis(500))).unwrap_err();
        assert!(refusal.contains("did not join"), "{refusal}");
        assert_eq!(count_pair(member(&hosts, 1, KEY)), Ok(2));
        assert_eq!(first.join().unwrap(), Ok(2));
    });
}

#[test]
fn nothing_on_the_wire_can_be_read_or_replayed() {
    use channel::{Channel, Role};
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (key, socket) =
        (Key::new(KEY), TcpStream::connect(listener.local_addr().unwrap()).unwrap());
    let (mut tap, other) = (socket.try_clone().unwrap(), listener.accept().unwrap().0);
    let [mut caller, mut callee] = thread::scope(|scope| {
        let key = &key;
        [(socket, Role::Caller), (other, Role::Listener)]
            .map(|(socket, role)| scope.spawn(move || Channel::open(socket, key, role, &|| true)))
            .map(|end| end.join().unwrap().unwrap())
    });
    caller.say("a secret").unwrap();
    let mut wire = [0; 2 + 8 + 16];
    while callee.sender.socket.peek(&mut wire).unwrap_or(0) < wire.len() {}
    assert!(!wire.windows(6).any(|bytes| bytes == b"secret"));
    let mut hear =
        || std::iter::repeat_with(|| callee.hear().transpose()).flatten().next().unwrap();
    assert_eq!(hear().unwrap(), "a secret");
    tap.write_all(&wire).unwrap();
    assert_eq!(hear().unwrap_err().kind(), std::io::ErrorKind::PermissionDenied);
}
