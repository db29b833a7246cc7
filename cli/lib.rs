//! The command line of Statewave.
