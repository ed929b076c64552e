//! `cargo xtask fuzz`: random programs must print after Lapidary what they print without.
//!
//! A seed decides a case: its Csmith program, and a random order of passes to run on it beside the
//! standard pipeline. With `--loops` it decides a [loop nest](loops) instead.

mod case;
mod loops;
mod orders;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use self::case::{Case, Outcome};
use self::orders::Orders;
use crate::packages;
use crate::workspace::{Lapidary, Profile, target_directory};

/// The name of the short round among the tests.
pub const TEST_NAME: &str = "fuzz::short-round";

/// The same for loop nests.
pub const LOOPS_TEST_NAME: &str = "fuzz::loops";

#[derive(clap::Args)]
pub struct Arguments {
    /// How many programs to try
    #[arg(long, default_value_t = 100)]
    count: u32,
    /// The seed of the first program; the others have those that follow
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// Try random loop nests at -O3, in place of Csmith's programs
    #[arg(long, conflicts_with_all = ["level", "orders", "verify_only"])]
    loops: bool,
    /// Build those without the flags that steer the polyhedral optimizer
    #[arg(long, requires = "loops")]
    plain: bool,
    /// The standard pipeline to compare
    #[arg(long, default_value = "2", value_parser = ["0", "1", "2", "3", "s", "z"])]
    level: String,
    /// How many random orders of passes to run on each program
    #[arg(long, default_value_t = 1)]
    orders: u32,
    /// Run those under --verify-each, which is quicker than --check-each
    #[arg(long)]
    verify_only: bool,
    /// Where failing cases are kept [default: target/fuzz]
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// Try this executable instead of a fresh build
    #[arg(long, value_name = "FILE", conflicts_with = "release")]
    lapidary: Option<PathBuf>,
    #[command(flatten)]
    profile: Profile,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    packages::install_missing()?;
    let lapidary = &Lapidary::given_or_built(arguments.lapidary.as_deref(), arguments.profile)?;
    if !arguments.loops {
        return round(lapidary, arguments);
    }
    let &Arguments { seed: first_seed, count, plain: is_plain, .. } = arguments;
    let keep = arguments.keep.clone().unwrap_or_else(default_keep);
    loops::Round { lapidary, first_seed, count, is_plain, keep }.run()
}

fn default_keep() -> PathBuf {
    target_directory().join("fuzz")
}

/// The round of loop nests that runs with the tests.
pub fn short_round_of_loops(lapidary: &Lapidary) -> Result<()> {
    loops::Round { lapidary, first_seed: 0, count: 100, is_plain: false, keep: default_keep() }
        .run()
}

/// The round that runs with the tests.
pub fn short_round(lapidary: &Lapidary, profile: Profile) -> Result<()> {
    let level = "3".to_owned();
    round(
        lapidary,
        &Arguments {
            count: 12,
            seed: 1,
            loops: false,
            plain: false,
            level,
            orders: 1,
            verify_only: false,
            keep: None,
            lapidary: None,
            profile,
        },
    )
}

fn round(lapidary: &Lapidary, arguments: &Arguments) -> Result<()> {
    let &Arguments { count, seed, ref level, .. } = arguments;
    let keep = arguments.keep.clone().unwrap_or_else(default_keep);
    let orders = Orders::of(lapidary)?;
    let check = if arguments.verify_only { "--verify-each" } else { "--check-each" };
    let try_seed = |seed| {
        let case = Case::new(lapidary, seed)?;
        let outcome = case.run(level, &orders.draw(seed, arguments.orders)?, check)?;
        if let Outcome::Fails(evidence) = &outcome {
            let folder = case.keep(&keep, evidence)?;
            let summary: Vec<&str> = evidence.lines().take(4).collect();
            println!("seed {seed} fails; see {}\n    {}", folder.display(), summary.join("\n    "));
        }
        Ok(outcome)
    };
    let seeds = (0..count).into_par_iter().map(|index| seed.wrapping_add(index));
    let outcomes: Vec<Outcome> = seeds.map(try_seed).collect::<Result<_>>()?;

    let how_many = |wanted| outcomes.iter().filter(|&outcome| *outcome == wanted).count();
    let (agreeing, slow) = (how_many(Outcome::Agrees), how_many(Outcome::TooSlow));
    let failing = outcomes.len() - agreeing - slow;
    println!("{agreeing} programs agree, {failing} fail, {slow} run too long to be compared");
    ensure!(
        failing == 0,
        "repeat a case with `cargo xtask fuzz --level {level} --count 1 --seed N`"
    );
    ensure!(agreeing > 0, "no program was compared");
    Ok(())
}
