//! The `reknock` program: the server with its API and console, and the command line.

mod api;
mod cli;
mod console;

fn main() -> std::process::ExitCode {
    cli::run()
}
