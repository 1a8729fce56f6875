//! Runs a child process under caps on time and memory, and reads its output line by line.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

const POLL: Duration = Duration::from_millis(100);
const LINES_BUFFERED: usize = 1024;
/// `ulimit` counts reserved memory too, so its limit is this many times the cap.
const RESERVE_SLACK: f64 = 3.0;
/// The unit of processor time in procfs, which Linux fixes for user space.
const CLOCK_TICKS_PER_SECOND: f64 = 100.0;

/// Times count from the start or from [`Process::renew_caps`]. Without procfs only `wall_seconds` applies.
#[derive(Clone, Copy)]
pub struct Caps {
    /// A loop must use up this much of both processor and wall time, so that neither a loaded machine
    /// nor many threads trip it.
    pub busy_seconds: f64,
    /// Catches a deadlock.
    pub wall_seconds: f64,
    pub memory_mib: f64,
}

impl Caps {
    pub const fn wall(wall_seconds: f64) -> Self {
        Self { busy_seconds: f64::INFINITY, wall_seconds, memory_mib: f64::INFINITY }
    }

    /// A command for `program` that, as far as the system allows, dumps no core, dies with xtask, and
    /// cannot grow too suddenly for polling to catch.
    pub fn command(self, program: impl AsRef<OsStr>) -> Command {
        if !cfg!(target_os = "linux") {
            return Command::new(program);
        }
        let mut script = "ulimit -c 0\n".to_owned();
        if self.memory_mib.is_finite() {
            script += &format!("ulimit -d {:.0} 2>/dev/null\n", self.memory_mib * RESERVE_SLACK * 1024.0);
        }
        script += "setpriv --pdeathsig KILL true 2>/dev/null && exec setpriv --pdeathsig KILL \"$@\"\n";
        script += "exec \"$@\"";
        let mut command = Command::new("sh");
        command.args(["-c", &script, "sh"]).arg(program);
        command
    }
}

/// Killed when dropped.
pub struct Process {
    child: Child,
    lines: Receiver<String>,
    caps: Caps,
    wall_start: Instant,
    cpu_start: f64,
    peak_mib: Option<f64>,
}

impl Process {
    pub fn spawn(mut command: Command, caps: Caps) -> Result<Self> {
        // One pipe for both streams keeps errors in order with what was printed around them.
        let (reader, writer) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let child = command.spawn().with_context(|| format!("cannot run {:?}", command.get_program()))?;
        let (sender, lines) = mpsc::sync_channel(LINES_BUFFERED);
        thread::spawn(move || {
            for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
                if sender.send(without_colours(String::from_utf8_lossy(&line).trim_end())).is_err() {
                    break;
                }
            }
        });
        Ok(Self { child, lines, caps, wall_start: Instant::now(), cpu_start: 0.0, peak_mib: None })
    }

    /// `None` once the process has ended well; an error if it ended badly or broke a cap.
    pub fn next_line(&mut self) -> Result<Option<String>> {
        loop {
            self.enforce_caps()?;
            match self.lines.recv_timeout(POLL) {
                Ok(line) => return Ok(Some(line)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => match self.child.try_wait()? {
                    None => thread::sleep(POLL / 20),
                    Some(status) if status.success() => return Ok(None),
                    Some(status) => match status.code() {
                        Some(code) => bail!("exited with status {code}"),
                        None => bail!("crashed: {status}"),
                    },
                },
            }
        }
    }

    /// The next line if it comes at once, as the place or cause of an error does.
    pub fn follow_up(&mut self) -> Option<String> {
        self.lines.recv_timeout(POLL).ok()
    }

    pub fn renew_caps(&mut self) {
        self.wall_start = Instant::now();
        self.cpu_start = self.cpu_seconds().unwrap_or(0.0);
    }

    /// The most resident memory seen so far.
    pub fn peak_mib(&self) -> Option<f64> {
        self.peak_mib
    }

    fn enforce_caps(&mut self) -> Result<()> {
        let Caps { busy_seconds, wall_seconds, memory_mib } = self.caps;
        self.peak_mib = self.high_water_mib().or(self.peak_mib);
        ensure!(self.peak_mib.unwrap_or(0.0) <= memory_mib, "used over {memory_mib} MiB");
        let wall = self.wall_start.elapsed().as_secs_f64();
        if wall > busy_seconds {
            let cpu = self.cpu_seconds().unwrap_or(0.0) - self.cpu_start;
            ensure!(cpu <= busy_seconds, "hung: busy for over {busy_seconds} s");
        }
        ensure!(wall <= wall_seconds, "hung: no result in {wall_seconds:.0} s");
        Ok(())
    }

    fn procfs(&self, file: &str) -> Option<String> {
        fs::read_to_string(format!("/proc/{}/{file}", self.child.id())).ok()
    }

    fn cpu_seconds(&self) -> Option<f64> {
        let stat = self.procfs("stat")?;
        let user_and_system = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        let ticks: Option<f64> = user_and_system.map(|field| field.parse::<f64>().ok()).sum();
        Some(ticks? / CLOCK_TICKS_PER_SECOND)
    }

    fn high_water_mib(&self) -> Option<f64> {
        let kib: f64 =
            self.procfs("status")?.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
        Some(kib / 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Runs a tool to its end, with all that it prints on the error stream.
pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_owned();
    let status = command.stdout(io::stderr()).status().with_context(|| format!("cannot run {program:?}"))?;
    ensure!(status.success(), "{program:?} failed with {status}");
    Ok(())
}

fn without_colours(line: &str) -> String {
    let mut pieces = line.split("\x1b[");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| text + piece.split_once('m').map_or(piece, |(_, rest)| rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colour_codes_are_dropped() {
        assert_eq!(without_colours("\x1b[1;31mERROR:\x1b[0m mass"), "ERROR: mass");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn hangs_crashes_and_bad_exits_are_told_apart() {
        let caps = Caps { busy_seconds: 0.2, ..Caps::wall(30.0) };
        for (script, caps, expected) in [
            ("exit 3", caps, "exited with status 3"),
            ("kill -SEGV $$", caps, "crashed"),
            ("while :; do :; done", caps, "hung: busy"),
            ("exec sleep 60", Caps::wall(0.2), "hung: no result"),
        ] {
            let mut command = caps.command("sh");
            command.args(["-c", script]);
            let error = Process::spawn(command, caps).unwrap().next_line().unwrap_err();
            assert!(error.to_string().starts_with(expected), "{script}: {error}");
        }
    }
}
