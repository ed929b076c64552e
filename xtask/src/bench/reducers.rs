//! `lapidary reduce` against `llvm-reduce`, with the same test on the same Csmith programs.
//!
//! Both keep their best result so far in a file. Each is stopped once that is short, so neither
//! pays for polishing it.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use anyhow::{Context, Result};

use crate::debugging::{MAX_LINES, Miscompiled};
use crate::process::llvm;
use crate::workspace::Lapidary;

/// Csmith's first seeds whose programs end soon on the interpreter, and suffer from the wrong pass.
const SEEDS: [u32; 3] = [1, 2, 3];

const POLL: Duration = Duration::from_millis(50);

/// `llvm-reduce` is stopped once it has taken so many times as long.
const PATIENCE: f64 = 15.0;

/// The unit of the times in `/proc`.
const TICKS_PER_SECOND: f64 = 100.0;

/// The time in user mode of a process, and of all the children that it has waited for.
fn user_seconds(process: &Child) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{}/stat", process.id()))?;
    let fields: Vec<_> = status.rsplit(") ").next().unwrap_or_default().split(' ').collect();
    let ticks = |index: usize| anyhow::Ok(fields.get(index).context("no times")?.parse::<f64>()?);
    Ok((ticks(11)? + ticks(13)?) / TICKS_PER_SECOND)
}

/// How far a reducer has come, and in what time.
struct Standing {
    lines: usize,
    seconds: f64,
    user_seconds: f64,
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lines, seconds, user_seconds } = self;
        write!(f, "{lines:>6} lines after {user_seconds:>6.1} user seconds, {seconds:>6.1} elapsed")
    }
}

/// Runs a reducer until `output` is short, or it has had `limit` user seconds.
fn race(case: &Miscompiled, mut command: Command, output: &Path, limit: f64) -> Result<Standing> {
    command.arg("-j=1").env("TMPDIR", case.file("")).stdout(Stdio::null()).stderr(Stdio::null());
    let (start, mut reducer) = (Instant::now(), command.spawn()?);
    let mut wait = || loop {
        let (user_seconds, has_ended) = (user_seconds(&reducer)?, reducer.try_wait()?.is_some());
        let text = fs::read_to_string(output).unwrap_or_default();
        let (lines, seconds) = (text.lines().count(), start.elapsed().as_secs_f64());
        if (1..MAX_LINES).contains(&lines) || user_seconds > limit || has_ended {
            return anyhow::Ok((text, Standing { lines, seconds, user_seconds }));
        }
        thread::sleep(POLL);
    };
    let outcome = wait();
    reducer.kill()?;
    reducer.wait()?;
    let (text, standing) = outcome?;
    if (1..MAX_LINES).contains(&standing.lines) {
        fs::write(case.file("short.ll"), text)?;
        case.lines_of(&case.file("short.ll"))?;
    }
    Ok(standing)
}

/// Each round takes the program of another seed, as far as there are any.
pub fn compare(name: &str, lapidary: &Lapidary, rounds: u32) -> Result<()> {
    println!("\n{name}");
    for &seed in SEEDS.iter().take(rounds as usize) {
        let case = Miscompiled::new(lapidary, seed)?;
        let outputs = ["ours.ll", "theirs.ll"].map(|name| case.file(name));
        let mut rival = llvm("llvm-reduce")?;
        rival.arg(&case.input).arg("-o").arg(&outputs[1]);
        rival.args(["--test", "/bin/sh", "--test-arg"]).arg(&case.script);
        println!("  seed {seed}, {} lines", case.lines_of(&case.input)?);
        let ours = race(&case, case.reduce(lapidary, &outputs[0]), &outputs[0], f64::INFINITY)?;
        println!("    lapidary   {ours}");
        println!(
            "    llvm-reduce{}",
            race(&case, rival, &outputs[1], PATIENCE * ours.user_seconds)?
        );
    }
    Ok(())
}
