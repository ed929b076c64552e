//! Random pipelines, made of whichever passes the executable lists.

use anyhow::{Context, Result, ensure};

use crate::process::Run;
use crate::workspace::Lapidary;

/// How many passes are drawn for one pipeline.
const DRAWS: usize = 16;

pub struct Orders<'a> {
    lapidary: &'a Lapidary,
    passes: Vec<String>,
}

impl<'a> Orders<'a> {
    pub fn of(lapidary: &'a Lapidary) -> Result<Self> {
        let listing: serde_json::Value =
            serde_json::from_str(&lapidary.command("passes").arg("--json").quietly()?)?;
        let listed = listing.as_array().context("the listing is no array")?;
        let passes: Vec<String> = listed
            .iter()
            .filter(|entry| entry["kind"] == "pass")
            .filter_map(|pass| Some(pass["name"].as_str()?.to_owned()))
            // It rightly refuses a file that was exported before other passes changed the model.
            .filter(|name| name != "import-jscop")
            .collect();
        ensure!(!passes.is_empty(), "the listing names no pass");
        Ok(Self { lapidary, passes })
    }

    /// The `count` pipelines of a seed.
    pub fn draw(&self, seed: u32, count: u32) -> Result<Vec<String>> {
        let mut random = fastrand::Rng::with_seed(!u64::from(seed));
        (0..count).map(|_| self.draw_one(&mut random)).collect()
    }

    fn draw_one(&self, random: &mut fastrand::Rng) -> Result<String> {
        // Most passes find little to do until variables are in SSA form.
        let mut order = vec![["sroa", "sroa", "mem2reg", "dce"][random.usize(..4)]];
        for _ in 0..DRAWS {
            order.push(&self.passes[random.usize(..self.passes.len())]);
            // A pass may need an option, or a property that those before it do not establish.
            if !self.is_accepted(&order.join(","))? {
                order.pop();
            }
        }
        Ok(order.join(","))
    }

    fn is_accepted(&self, pipeline: &str) -> Result<bool> {
        let mut opt = self.lapidary.command("opt");
        let status = opt.args(["--print-pipeline", "-j1", "--passes", pipeline]).capture()?.status;
        ensure!(matches!(status.code(), Some(0 | 2)), "{opt:?} failed ({status})");
        Ok(status.success())
    }
}
