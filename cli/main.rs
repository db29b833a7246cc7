//! The `engine` binary.

#[cfg(unix)]
mod allocator;

fn main() -> std::process::ExitCode {
    #[cfg(unix)]
    allocator::exit_when_exhausted();
    statewave_cli::App::new().main()
}
