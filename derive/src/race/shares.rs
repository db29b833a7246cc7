//! Whose turn it is.
//!
//! The rival that should prove the best known bound for the least work *leads*. While that is the
//! search as stated, all the others together get a small share, so deriving costs little where it
//! does not help. Behind any other leader, a rival gets the less, the more work it would need.

use super::rival::{Grant, Rival};

/// While the search as stated leads, the others together do one part in this many of the work.
const SHARE: u64 = 16;
/// It keeps the lead until another needs this many times less work.
const HANDICAP: f64 = 2.0;
/// Beside a favoured rival, it does at most one part in this many.
const BESIDE_A_FAVOURITE: f64 = 8.0;

/// The work of the rivals that trail.
#[derive(Default)]
pub(super) struct Shares {
    /// All the work so far.
    total: u64,
    /// The part of it that came from the small share, and from the advance.
    hedged: u64,
    advanced: u64,
    /// The work that first preparations may take beyond that share, at up to half of all work.
    advance: u64,
}

/// Who is to work, and on whose account.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub rival: usize,
    /// The work that a preparation may take before it is cut short.
    pub credit: u64,
    account: Account,
}

#[derive(Clone, Copy, PartialEq)]
enum Account {
    Earned,
    Hedge,
    Advance,
}

impl Shares {
    pub fn new(advance: u64) -> Self {
        Self { advance, ..Self::default() }
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    /// Counts work of the leader.
    pub fn count(&mut self, work: u64) {
        self.total += work;
    }

    pub fn charge(&mut self, turn: Turn, work: u64) {
        self.count(work);
        self.hedged += if turn.account == Account::Hedge { work } else { 0 };
        self.advanced += if turn.account == Account::Advance { work } else { 0 };
    }

    /// The next turn. `stated` is the place of the search as stated, and `states` a guess at the
    /// most that any search would meet.
    pub fn next(&self, rivals: &[Rival<'_>], stated: Option<usize>, states: f64) -> Turn {
        let turn = |rival, account| Turn { rival, credit: u64::MAX, account };
        let is_new = |rival: &Rival<'_>| rival.attempt.is_some() && !rival.has_searched();
        if let Some(new) = rivals.iter().position(is_new) {
            return turn(new, Account::Hedge);
        }
        let Some((leader, weights)) = weigh(rivals, stated, states) else {
            return turn(0, Account::Earned);
        };
        let hedge = (self.total / SHARE).saturating_sub(self.hedged);
        let advance = (self.total / 2).min(self.advance).saturating_sub(self.advanced);
        let due = |at: usize| {
            let rival = &rivals[at];
            let price = if rival.attempt.is_some() { 0 } else { rival.price };
            let owed = (rival.spent + price) as f64 * weights[at];
            let (account, credit) = match rival.has_searched() {
                false
                    if let Some(Grant { work, after }) = rival.grant
                        && self.total >= after
                        && price <= work =>
                {
                    return Some((
                        0.0,
                        Turn { rival: at, credit: work / 2, account: Account::Earned },
                    ));
                }
                false if price <= advance && rival.grant.is_none() => (Account::Advance, advance),
                true if stated != Some(leader) => {
                    (owed < rivals[leader].spent as f64).then_some((Account::Earned, u64::MAX))?
                }
                _ => (price < hedge).then_some((Account::Hedge, hedge))?,
            };
            Some((owed, Turn { rival: at, credit, account }))
        };
        let dues = (0..rivals.len()).filter(|&at| at != leader).filter_map(due);
        dues.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(turn(leader, Account::Earned), |due| due.1)
    }
}

/// The leader, and how many times the work of each rival it should do. There is none until some
/// rival has searched.
fn weigh(rivals: &[Rival<'_>], stated: Option<usize>, states: f64) -> Option<(usize, Vec<f64>)> {
    let bound = rivals.iter().map(Rival::bound).fold(f64::NEG_INFINITY, f64::max);
    let usual = rivals.iter().find_map(Rival::growth).unwrap_or(1.0);
    let is_favoured = |at: usize| rivals[at].attempt.as_ref().is_some_and(|own| own.is_favoured);
    let favourite = (0..rivals.len()).find(|&at| is_favoured(at));
    let needs = |at: usize| match rivals[at].projected(bound, usual, states).min(f64::MAX) {
        work if stated == Some(at) => work / HANDICAP,
        work => work,
    };
    let needs: Vec<_> = (0..rivals.len()).map(needs).collect();
    let may_lead =
        |&at: &usize| rivals[at].has_searched() && (stated != Some(at) || favourite.is_none());
    let leader =
        (0..rivals.len()).filter(may_lead).min_by(|&a, &b| needs[a].total_cmp(&needs[b]))?;
    let weight = |at: usize| {
        let (rival, behind) = (&rivals[at], needs[at] / needs[leader]);
        let weight = match stated == Some(at) {
            _ if !rival.has_searched() => 1.0,
            _ if is_favoured(at) => behind.min(2.0),
            true if favourite.is_some() => behind.sqrt().max(BESIDE_A_FAVOURITE),
            // It alone is sure to end soon if there is no solution.
            true => 2.0 * behind.sqrt(),
            false => 2.0 * behind,
        };
        weight.clamp(1.0, rival.most_behind)
    };
    Some((leader, (0..rivals.len()).map(weight).collect()))
}
