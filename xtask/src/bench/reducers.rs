//! `lapidary reduce` against `llvm-reduce`, with the same test on the same Csmith programs.
//!
//! Both keep their best result so far in a file. Each is stopped once that is short, so neither
//! pays for polishing it.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use super::measure::Spread;
use super::print_row;
use crate::debugging::{MAX_LINES, Miscompiled};
use crate::process::llvm;
use crate::workspace::Lapidary;

const POLL: Duration = Duration::from_millis(20);

/// The unit of the times in `/proc`.
const TICKS_PER_SECOND: f64 = 100.0;

/// The time in user mode of a process, and of all the children that it has waited for.
fn user_seconds(process: &Child) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{}/stat", process.id()))?;
    let fields: Vec<_> = status.rsplit(") ").next().unwrap_or_default().split(' ').collect();
    let ticks = |index: usize| anyhow::Ok(fields.get(index).context("no times")?.parse::<f64>()?);
    Ok((ticks(11)? + ticks(13)?) / TICKS_PER_SECOND)
}

/// The elapsed and the user seconds until `output` is short.
fn race(case: &Miscompiled, command: &mut Command, output: &Path) -> Result<[f64; 2]> {
    command.arg("-j=1").env("TMPDIR", case.file("")).stdout(Stdio::null()).stderr(Stdio::null());
    let (start, mut reducer) = (Instant::now(), command.spawn()?);
    let mut wait = || loop {
        let (user, has_ended) = (user_seconds(&reducer)?, reducer.try_wait()?.is_some());
        let text = fs::read_to_string(output).unwrap_or_default();
        if (1..MAX_LINES).contains(&text.lines().count()) {
            return Ok((text, [start.elapsed().as_secs_f64(), user]));
        }
        ensure!(!has_ended, "{command:?} ends at {} lines", text.lines().count());
        thread::sleep(POLL);
    };
    let outcome = wait();
    reducer.kill()?;
    reducer.wait()?;
    let (text, times) = outcome?;
    fs::write(case.file("short.ll"), text)?;
    case.lines_of(&case.file("short.ll")).map(|_| times)
}

/// Each round takes the program of another seed.
pub fn compare(name: &str, lapidary: &Lapidary, rounds: u32) -> Result<()> {
    println!("\n{name:<26}{:>12}{:>12}", "lapidary", "llvm-reduce");
    let mut pairs = Vec::new();
    for seed in 1..=rounds {
        let case = Miscompiled::new(lapidary, seed)?;
        let outputs = ["ours.ll", "theirs.ll"].map(|name| case.file(name));
        let mut rival = llvm("llvm-reduce")?;
        rival.arg(&case.input).arg("-o").arg(&outputs[1]);
        rival.args(["--test", "/bin/sh", "--test-arg"]).arg(&case.script);
        let ours = race(&case, &mut case.reduce(lapidary, &outputs[0]), &outputs[0])?;
        let theirs = race(&case, &mut rival, &outputs[1])?;
        let program = format!("seed {seed}, {} lines", case.lines_of(&case.input)?);
        println!("  {program:<24}{:>12.1}{:>12.1} user seconds", ours[1], theirs[1]);
        pairs.push([ours, theirs]);
    }
    for (kind, title) in ["seconds", "user seconds"].into_iter().enumerate() {
        let medians = [0, 1].map(|side| Spread::of(pairs.iter().map(|it| it[side][kind])).median);
        let speedup = Spread::of(pairs.iter().map(|[ours, theirs]| theirs[kind] / ours[kind]));
        print_row(title, medians, 1, speedup, "as fast");
    }
    Ok(())
}
