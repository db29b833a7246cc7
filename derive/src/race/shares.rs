//! Whose turn it is.
//!
//! The rival that should prove the best known bound for the least work *leads*. While that is the
//! search as stated, all the others together get a small share, so deriving costs little where it
//! does not help. Behind any other leader, a rival gets the less, the more work it would need.

use super::rival::{Grant, Rival};

/// While the search as stated leads, the others together do one part in this many of the work.
const SHARE: u64 = 16;
/// Beside a favoured rival, it does at most one part in this many.
const BESIDE_A_FAVOURITE: f64 = 8.0;

/// Behind any other leader, a rival that needs as much work does one part in this many of the leader's.
const BEHIND: f64 = 4.0;

/// The account of a race.
#[derive(Default)]
pub(super) struct Shares {
    /// All the work so far, and the part of it that came from the small share.
    total: u64,
    hedged: u64,
}

/// Who is to work, and on whose account.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub rival: usize,
    /// The work that a preparation may take before it is cut short.
    pub credit: u64,
    is_hedge: bool,
}

impl Shares {
    pub fn total(&self) -> u64 {
        self.total
    }

    /// Counts work of the leader.
    pub fn count(&mut self, work: u64) {
        self.total += work;
    }

    pub fn charge(&mut self, turn: Turn, work: u64) {
        self.count(work);
        self.hedged += if turn.is_hedge { work } else { 0 };
    }

    /// The next turn. `stated` is the place of the search as stated, and `states` a guess at the
    /// most that any search would meet.
    pub fn next(&self, rivals: &[Rival<'_>], stated: Option<usize>, states: f64) -> Turn {
        let turn = |rival, is_hedge| Turn { rival, credit: u64::MAX, is_hedge };
        let is_new = |rival: &Rival<'_>| rival.attempt.is_some() && !rival.has_searched();
        if let Some(new) = rivals.iter().position(is_new) {
            return turn(new, true);
        }
        let Some((leader, weights)) = weigh(rivals, stated, states) else { return turn(0, false) };
        let hedge = (self.total / SHARE).saturating_sub(self.hedged);
        let (mut due, mut hedging) = (Vec::new(), Vec::new());
        for (at, rival) in rivals.iter().enumerate().filter(|own| own.0 != leader) {
            let price = rival.next_price();
            let owed = (rival.spent + price) as f64 * weights[at];
            if rival.has_searched() && stated != Some(leader) {
                due.extend((owed < rivals[leader].spent as f64).then_some((owed, turn(at, false))));
            } else if let Some(Grant { work, after }) = rival.grant
                && rival.spent == 0
                && price < work
            {
                let turn = Turn { credit: work / 2, ..turn(at, false) };
                due.extend((self.total >= after || stated.is_none()).then_some((0.0, turn)));
            } else {
                hedging.push((owed, at, price));
            }
        }
        // The small share is saved up for the first in line, or a preparation would never get it.
        if let Some((owed, at, price)) = hedging.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
            due.extend((price < hedge).then_some((owed, Turn { credit: hedge, ..turn(at, true) })));
        }
        due.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(turn(leader, false), |due| due.1)
    }
}

/// The leader, and how many times the work of each rival it should do. There is none until some
/// rival has searched.
fn weigh(rivals: &[Rival<'_>], stated: Option<usize>, states: f64) -> Option<(usize, Vec<f64>)> {
    let bound = rivals.iter().map(Rival::bound).fold(f64::NEG_INFINITY, f64::max);
    let usual = rivals.iter().find_map(Rival::growth).unwrap_or(1.0);
    let is_favoured = |at: usize| rivals[at].attempt.as_ref().is_some_and(|own| own.is_favoured);
    let favourite = (0..rivals.len()).find(|&at| is_favoured(at));
    let needs = |rival: &Rival<'_>| {
        let work = rival.projected(bound, usual, f64::INFINITY) + rival.next_price() as f64;
        (work * rival.handicap).min(f64::MAX)
    };
    let needs: Vec<_> = rivals.iter().map(needs).collect();
    let may_lead =
        |&at: &usize| rivals[at].has_searched() && (stated != Some(at) || favourite.is_none());
    let leader =
        (0..rivals.len()).filter(may_lead).min_by(|&a, &b| needs[a].total_cmp(&needs[b]))?;
    let weight = |at: usize| {
        let (rival, behind) = (&rivals[at], needs[at] / needs[leader]);
        let weight = match () {
            () if !rival.has_searched() => 1.0,
            () if is_favoured(at) => behind.min(2.0),
            () if stated == Some(at) && favourite.is_some() => behind.max(BESIDE_A_FAVOURITE),
            // It alone is sure to end soon if there are few states and no solution.
            () if stated == Some(at) => {
                let work = rival.projected(bound, usual, states) * rival.handicap;
                (BEHIND * work / needs[leader]).max(2.0)
            }
            () => BEHIND * behind,
        };
        weight.clamp(1.0, rival.most_behind)
    };
    Some((leader, (0..rivals.len()).map(weight).collect()))
}
