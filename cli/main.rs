//! The `engine` binary.

fn main() -> std::process::ExitCode {
    statewave_cli::App::new().main()
}
