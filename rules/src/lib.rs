//! The TOML rules language of Statewave.
