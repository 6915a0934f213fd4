//! Finds up-to-date binaries of the two workers.
//!
//! Cargo builds only a package's own binaries for its tests, so the others are asked for here.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

static BINARIES: LazyLock<BTreeMap<String, PathBuf>> = LazyLock::new(build);

/// A long run can be given a copy, which no build replaces under it.
pub(super) static LUGGER: LazyLock<PathBuf> = LazyLock::new(|| {
    std::env::var_os("LUGGER_TEST_LUGGER").unwrap_or(env!("CARGO_BIN_EXE_lugger").into()).into()
});

pub(super) fn binary(name: &str) -> &'static Path {
    &BINARIES[name]
}

fn build() -> BTreeMap<String, PathBuf> {
    // Lets a test measure the release binaries without being built for release itself.
    if let Some(folder) = std::env::var_os("LUGGER_TEST_WORKERS").map(PathBuf::from) {
        return ["trawl", "bellbuoy"].map(|name| (name.to_owned(), folder.join(name))).into();
    }
    let mut cargo = Command::new(env!("CARGO"));
    // `--examples` makes Cargo choose features as for tests. After `cargo test --workspace`
    // there is then nothing left to build.
    cargo.args("build --workspace --examples --bin trawl --bin bellbuoy".split(' '));
    cargo.arg("--message-format=json-render-diagnostics").current_dir(env!("CARGO_MANIFEST_DIR"));
    if !cfg!(debug_assertions) {
        cargo.arg("--release");
    }
    // Some build scripts run again if they see what Cargo set for this test.
    for (name, _) in std::env::vars_os() {
        let set_by_cargo = ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"];
        if set_by_cargo.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    let built = cargo.output().expect("cargo runs");
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let binary = |message: Value| {
        Some((message["target"]["name"].as_str()?.into(), message["executable"].as_str()?.into()))
    };
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter();
    messages.filter_map(|message| binary(message.ok()?)).collect()
}
