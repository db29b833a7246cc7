//! What is known of how often each operator is used, as choices narrow it and are taken back.

use fixedbitset::FixedBitSet;
use statewave_task::Bounds;

use super::bag::Bag;
use super::simplex::Certificate;

/// What a row comes to within the present limits.
#[derive(Clone, Copy)]
struct Tally {
    reach: Bounds,
    /// Its sum if nothing more is used, and how many of its counts are still open.
    now: i64,
    open: usize,
    /// The most by which one count can change it.
    widest: i64,
}

pub(super) struct Counts {
    pub limits: Vec<Bounds>,
    /// The rows of each operator, with its factors.
    columns: Vec<Vec<(usize, i64)>>,
    tallies: Vec<Tally>,
    /// The operators that may still be used.
    possible: FixedBitSet,
    trail: Vec<(usize, Bounds)>,
    /// How much of the trail has had its consequences drawn.
    done: usize,
    /// Bounds on the cost, each with its present value.
    certificates: Vec<(Certificate, i128)>,
    pub work: u64,
}

impl Counts {
    /// `None` if it is plain at once that no bag will do.
    pub fn new(bag: &Bag, certificates: Vec<Certificate>) -> Option<Self> {
        let limits: Vec<_> = bag.most.iter().map(|&most| Bounds::new(0, most)).collect();
        let (mut columns, mut tallies) = (vec![Vec::new(); limits.len()], Vec::new());
        for (row, own) in bag.rows.iter().enumerate() {
            let mut tally = Tally { reach: Bounds::of(0), now: 0, open: 0, widest: 0 };
            for &(at, factor) in &own.terms {
                columns[at].push((row, factor));
                let all = factor * bag.most[at];
                tally.reach =
                    Bounds::new(tally.reach.least + all.min(0), tally.reach.most + all.max(0));
                (tally.open, tally.widest) =
                    (tally.open + usize::from(all != 0), tally.widest.max(all.abs()));
            }
            tallies.push(tally);
        }
        let mut possible = FixedBitSet::with_capacity(limits.len());
        possible.extend((0..limits.len()).filter(|&at| bag.most[at] > 0));
        let certificates = certificates
            .into_iter()
            .map(|it| (it.least(&limits), it))
            .map(|(least, it)| (it, least))
            .collect();
        let mut counts = Self {
            limits,
            columns,
            tallies,
            possible,
            trail: Vec::new(),
            done: 0,
            certificates,
            work: 0,
        };
        ((0..bag.rows.len()).all(|row| counts.enforce(bag, row)) && counts.propagate(bag))
            .then_some(counts)
    }

    /// A lower bound on the cost, in fractions.
    pub fn bound(&self) -> i128 {
        self.certificates.iter().map(|it| it.1).max().unwrap_or(i128::MIN / 2)
    }

    /// What [`undo`](Self::undo) goes back to.
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn undo(&mut self, mark: usize) {
        while let Some((at, old)) = (self.trail.len() > mark).then(|| self.trail.pop()).flatten() {
            self.change(at, old);
        }
        self.done = mark;
    }

    /// Narrows a count, unless that leaves it no value.
    pub fn narrow(&mut self, at: usize, bounds: Bounds) -> bool {
        let (old, new) = (self.limits[at], self.limits[at].meet(bounds));
        if new != old && !new.is_empty() {
            self.trail.push((at, old));
            self.change(at, new);
        }
        !new.is_empty()
    }

    fn change(&mut self, at: usize, new: Bounds) {
        let old = std::mem::replace(&mut self.limits[at], new);
        let (raised, lowered) = (new.least - old.least, new.most - old.most);
        let opened = isize::from(new.least < new.most) - isize::from(old.least < old.most);
        for &(row, factor) in &self.columns[at] {
            let tally = &mut self.tallies[row];
            let (low, high) = if factor > 0 { (raised, lowered) } else { (lowered, raised) };
            tally.reach =
                Bounds::new(tally.reach.least + factor * low, tally.reach.most + factor * high);
            (tally.now, tally.open) =
                (tally.now + factor * raised, tally.open.wrapping_add_signed(opened));
        }
        self.certificates
            .iter_mut()
            .for_each(|(it, least)| *least += it.term(at, new) - it.term(at, old));
        self.possible.set(at, new.most > 0);
        self.work += 2 + self.columns[at].len() as u64 / 2;
    }

    /// Draws the consequences of what has been narrowed. Returns false at a dead end.
    pub fn propagate(&mut self, bag: &Bag) -> bool {
        while let Some(&(at, old)) = self.trail.get(self.done) {
            self.done += 1;
            if old.least == 0 && self.limits[at].least > 0 {
                let rivals = &bag.conflicts[at] & &self.possible;
                self.work += 4 + self.limits.len() as u64 / 128;
                if !rivals.ones().all(|rival| self.narrow(rival, Bounds::of(0))) {
                    return false;
                }
            }
            if !(0..self.columns[at].len()).all(|it| self.enforce(bag, self.columns[at][it].0)) {
                return false;
            }
        }
        true
    }

    /// Narrows the counts of a row to what it leaves room for.
    fn enforce(&mut self, bag: &Bag, row: usize) -> bool {
        let (own, Tally { reach, now, open, widest }) = (&bag.rows[row], self.tallies[row]);
        if let Some(modulus) = own.modulus {
            let lacks = |more: i64| (now + more - own.bounds.least) % modulus != 0;
            let is_open = |it: &&(usize, i64)| self.limits[it.0].count() > 1;
            let last = (open == 1).then(|| own.terms.iter().find(is_open)).flatten();
            let Some(&(at, factor)) = last else { return open > 0 || !lacks(0) };
            let Bounds { least, most } = self.limits[at];
            let mut fitting = (least..=most).filter(|count| !lacks(factor * (count - least)));
            let first = fitting.next();
            return first.is_some_and(|first| {
                self.narrow(at, Bounds::new(first, fitting.next_back().unwrap_or(first)))
            });
        }
        let (above, below) = (
            own.bounds.most.saturating_sub(reach.least),
            reach.most.saturating_sub(own.bounds.least),
        );
        if above.min(below) < 0 || open == 0 || above.min(below) >= widest {
            return above.min(below) >= 0;
        }
        self.work += own.terms.len() as u64 / 4;
        own.terms.iter().all(|&(at, factor)| {
            let Bounds { least, most } = self.limits[at];
            let (up, down) = if factor > 0 { (above, below) } else { (below, above) };
            (most - least) * factor.abs() <= up.min(down)
                || self.narrow(
                    at,
                    Bounds::new(
                        most.saturating_sub(down / factor.abs()),
                        least.saturating_add(up / factor.abs()),
                    ),
                )
        })
    }

    /// Of the rows that are not met as things stand, the one with the fewest open counts; and whether
    /// its sum must rise.
    pub fn tightest(&mut self, bag: &Bag) -> Option<(usize, bool)> {
        self.work += self.tallies.len() as u64 / 4;
        let is_unmet = |&row: &usize| {
            let (own, now) = (&bag.rows[row], self.tallies[row].now);
            own.modulus.map_or(!own.bounds.contains(now), |modulus| {
                (now - own.bounds.least) % modulus != 0
            })
        };
        let row = (0..bag.rows.len()).filter(is_unmet).min_by_key(|&row| self.tallies[row].open)?;
        Some((
            row,
            bag.rows[row].modulus.is_some() || self.tallies[row].now < bag.rows[row].bounds.least,
        ))
    }
}
