//! Why compiling stops, and the budgets that stop it.

use crate::fault::Fault;
use crate::meter::Meter;

/// Why an expression has no code.
pub(crate) enum Stop {
    /// To evaluate it is an error in any state.
    Fails,
    /// It has no form as bytecode. Another way to lower it may still be tried.
    Unsupported,
    /// No way worked for the expression at this offset, for this reason.
    Obstacle(usize, &'static str),
    /// The code would be too large, which less unrolling may mend.
    TooLarge,
    /// Compiling has used up its [`Allowance`].
    Postponed,
    Limit(Fault),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        if fault.is_limit() { Self::Limit(fault) } else { Self::Fails }
    }
}

pub(crate) type Lowered<T> = Result<T, Stop>;

/// The steps that compiling may take for now. They are about as long as the interpreter's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance(pub u64);

impl Allowance {
    /// That of the next attempt.
    pub fn next(self) -> Self {
        Self(self.0.saturating_mul(4))
    }

    pub fn spend(self, meter: &mut Meter<'_>, steps: u64) -> Lowered<()> {
        if meter.spent().saturating_add(steps) > self.0 {
            return Err(Stop::Postponed);
        }
        Ok(meter.spend(steps)?)
    }
}
