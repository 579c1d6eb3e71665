//! The `reknock` program: the server with its API and console, and the command line.

mod api;
mod cli;
mod console;

/// Most of what the runtime's threads allocate is freed by the writer's, which glibc does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
