//! A program under test, and what it printed.

use std::fs;
use std::io::Write;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::NamedTempFile;

use super::eventually;

/// A running program. Dropping it sends SIGKILL.
pub struct Running {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().expect("a temporary file"));
        let writer = |file: &NamedTempFile| file.reopen().expect("a second handle");
        command.stdin(Stdio::piped()).stdout(writer(&stdout)).stderr(writer(&stderr));
        Self { child: command.spawn().expect("the program starts"), stdout, stderr }
    }

    /// Writes to its standard input, and leaves that open.
    pub fn feed(&mut self, input: impl AsRef<[u8]>) {
        let stdin = self.child.stdin.as_mut().expect("an open input");
        stdin.write_all(input.as_ref()).expect("the program reads its input");
    }

    /// Waits until it has printed `text`, on either stream.
    pub fn await_output(&mut self, text: &str) {
        eventually(&format!("the program prints {text:?}"), || {
            let ended = self.has_ended();
            let output = contents(&self.stdout) + &contents(&self.stderr);
            assert!(output.contains(text) || !ended, "it ended without {text:?}:\n{output}");
            output.contains(text)
        });
    }

    /// The address of its portal, once it is listening.
    pub fn portal(&self) -> String {
        let (output, start) = (self.printed(), "The portal is at ");
        output.lines().find_map(|line| line.strip_prefix(start)).expect(start).to_owned()
    }

    /// The most memory that it has had resident, as Linux reports it.
    pub fn peak_kib(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()));
        let status = status.unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        peak.and_then(|kib| kib.trim().parse().ok()).unwrap_or_default()
    }

    /// Its standard output so far.
    pub fn printed(&self) -> String {
        contents(&self.stdout)
    }

    /// Sends SIGKILL, and waits until it is gone.
    pub fn kill(mut self) {
        self.child.kill().and_then(|()| self.child.wait()).expect("its end");
        self.wait();
    }

    /// Sends SIGTERM, and waits for the end.
    pub fn terminate(self) -> Ended {
        self.signal("TERM");
        self.wait()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().expect("a shell").success());
    }

    /// Closes its input and waits for the end, which must not be a panic.
    pub fn wait(mut self) -> Ended {
        drop(self.child.stdin.take());
        eventually("the program ends", || self.has_ended());
        let code = self.child.wait().expect("a status").code();
        let ended = Ended { code, stdout: contents(&self.stdout), stderr: contents(&self.stderr) };
        assert!(!ended.stderr.contains("panicked"), "{ended:#?}");
        ended
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().expect("a status").is_some()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("{}{}", contents(&self.stdout), contents(&self.stderr));
        }
    }
}

fn contents(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}

/// A program that has ended.
#[derive(Debug)]
pub struct Ended {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Ended {
    /// Its standard output, given that it exited with 0.
    #[track_caller]
    pub fn succeeded(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }

    /// Its standard output and its log, given that it exited with 0.
    #[track_caller]
    pub fn succeeded_with_log(self) -> (String, String) {
        let log = self.stderr.clone();
        (self.succeeded(), log)
    }

    /// Its log.
    pub fn logged(self) -> String {
        self.stderr
    }

    #[track_caller]
    pub fn json(self) -> Vec<Value> {
        self.succeeded().lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    /// Checks that it exited with `code`, and that its error has each of `phrases`.
    #[track_caller]
    pub fn failed(self, code: i32, phrases: &[&str]) {
        assert_eq!(self.code, Some(code), "{self:#?}");
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no {phrase:?} in {}", self.stderr);
        }
    }
}
