//! The native half of the Python package. Each call runs one of the driver's commands on a thread
//! of its own, and gives Python a [`Stream`](stream::Stream) of JSON records. All that users see is
//! in `statewave_search/`.

mod allocator;
mod failure;
mod settings;
mod spec;
mod stream;
mod walk;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::spec::{Spec, contents, load};
    #[pymodule_export]
    use crate::stream::Stream;
    #[pymodule_export]
    use crate::walk::Walk;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `engine` command, which takes over the process's signals, and gives its exit code.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| {
            let code = statewave_cli::App::new().main_with(arguments);
            // Only a Rust program does this as it exits.
            _ = std::io::stdout().flush();
            code
        })
    }
}
