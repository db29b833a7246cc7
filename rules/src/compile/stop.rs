//! Why compiling an expression stops.

use crate::fault::Fault;

/// Why an expression has no code.
pub(crate) enum Stop {
    /// To evaluate it is an error in any state.
    Fails,
    /// It has no form as bytecode, or none within the budgets.
    Unsupported,
    Limit(Fault),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        if fault.is_limit() { Self::Limit(fault) } else { Self::Fails }
    }
}

pub(crate) type Lowered<T> = Result<T, Stop>;
