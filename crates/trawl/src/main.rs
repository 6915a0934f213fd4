//! The `trawl` program.

fn main() -> std::process::ExitCode {
    worker::program::main(trawl::cli::run)
}
