//! Trawl as its users meet it: the `trawl` program, and the library that `lugger` builds on.
#![cfg(test)]

mod conformance;
mod documents;
mod fetching;
mod github;
mod normalize;
mod robots;
mod sam;
mod settings;
mod site;
mod sweep;

use std::path::Path;
use std::process::{Command, Stdio};

/// What a run of the program left behind.
struct Ran {
    code: Option<i32>,
    out: String,
    err: String,
}

/// Runs `trawl` in a fresh folder that holds `files`. The one called `stdin` is its input.
fn trawl(args: &[&str], files: &[(&str, &[u8])]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let stdin = std::fs::File::open(folder.path().join("stdin")).map_or(Stdio::null(), Into::into);
    let mut command = Command::new(env!("CARGO_BIN_EXE_trawl"));
    let output = command.args(args).current_dir(&folder).stdin(stdin).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code(), out, err }
}

/// Previews `document` as a source of `tool`, with `more` settings.
fn preview(tool: &str, more: &str, document: &[u8]) -> Ran {
    let settings = format!("[[source]]\nname = 's'\ntool = '{tool}'\nfile = 'saved'\n{more}");
    let files = [("l.toml", settings.as_bytes()), ("saved", document)];
    trawl(&["preview", "--config", "l.toml", "s"], &files)
}

impl Ran {
    fn column(&self, index: usize) -> Vec<&str> {
        self.out.lines().map(|line| line.split('\t').nth(index).unwrap()).collect()
    }

    fn links(&self) -> Vec<&str> {
        self.column(2)
    }
}

fn read(path: impl AsRef<Path>) -> Vec<u8> {
    std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}
