//! `cargo xtask bench loops`: the code that `-O3` makes of the loop kernels, against its rivals'.

mod chart;
mod table;
mod targets;
mod timer;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use lapidary_harness::kernels::{Kernel, Set};

use self::table::Table;
use self::targets::Target;
use self::timer::{Clock, Contender, Timer};
use crate::workspace::Lapidary;

#[derive(clap::Parser)]
pub struct Arguments {
    /// Run only these kernels; a word that names none selects those whose name contains it
    kernels: Vec<String>,
    /// Run only these sections
    #[arg(long, value_delimiter = ',')]
    sections: Vec<Section>,
    /// Fill only these columns of the tables. Clang's hashes are the judge in any case
    #[arg(long, value_delimiter = ',')]
    compilers: Vec<Contender>,
    /// How the kernels of the tables learn their sizes
    #[arg(long, default_value = "constant")]
    sizes: SizeKind,
    /// Scale the large sizes
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100))]
    percent: u32,
    /// What is measured on one core. Processor time suffers less from a busy machine
    #[arg(long, default_value = "wall")]
    clock: Clock,
    /// Take the rivals' times and hashes from earlier runs, where there are any
    #[arg(long)]
    reuse: bool,
    /// Draw the table of the textbook kernels as an SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Section {
    /// The table of the thirty textbook kernels
    Textbook,
    /// The table of the other styles and languages
    More,
    /// The textbook kernels against clang, at run-time sizes from 4 up
    Sweep,
    /// gemm against OpenBLAS
    Openblas,
    /// --parallel on two cores against one
    Parallel,
    /// The time to optimize the kernels, against `opt -O3 -polly`
    CompileTime,
    /// The time to optimize SQLite, against -O2
    Sqlite,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum SizeKind {
    Constant,
    Runtime,
}

impl Arguments {
    pub fn everything(chart: Option<PathBuf>) -> Self {
        Self { chart, ..Self::parse_from(["loops"]) }
    }

    /// The selected kernels of both sets.
    fn select(&self) -> Result<[Vec<Kernel>; 2]> {
        let mut sets = [Set::Textbook.kernels()?, Set::More.kernels()?];
        let names: Vec<String> = sets.iter().flatten().map(|kernel| kernel.name.clone()).collect();
        let selects = |word: &String, name: &String| {
            if names.contains(word) { name == word } else { name.contains(word) }
        };
        for word in &self.kernels {
            let is_known = names.iter().any(|name| selects(word, name));
            ensure!(is_known, "no kernel is named `{word}`; there are {}", names.join(", "));
        }
        if !self.kernels.is_empty() {
            for set in &mut sets {
                set.retain(|kernel| self.kernels.iter().any(|word| selects(word, &kernel.name)));
            }
        }
        Ok(sets)
    }

    /// Whoever names kernels and no section wants only their rows of the tables.
    fn wants(&self, section: Section) -> bool {
        if self.sections.is_empty() {
            return self.kernels.is_empty() || matches!(section, Section::Textbook | Section::More);
        }
        self.sections.contains(&section)
    }
}

pub fn run(lapidary: &Lapidary, arguments: &Arguments, rounds: u32) -> Result<()> {
    let [textbook, more] = arguments.select()?;
    let wants = |section, kernels: &[Kernel]| arguments.wants(section) && !kernels.is_empty();
    let has_chart_data = wants(Section::Textbook, &textbook);
    ensure!(arguments.chart.is_none() || has_chart_data, "the chart needs textbook kernels");
    let mut timer = Timer::new(lapidary, arguments)?;
    let mut targets: Vec<Target> = Vec::new();

    if wants(Section::Textbook, &textbook) {
        let table = Table::measure(&mut timer, "textbook", &textbook, &arguments.compilers);
        targets.extend(targets::means(&table));
        if let Some(path) = &arguments.chart {
            let written = fs::write(path, chart::draw(&table));
            timer.failures.keep("chart", written.with_context(|| path.display().to_string()));
        }
    }
    if wants(Section::More, &more) {
        let table = Table::measure(&mut timer, "more", &more, &arguments.compilers);
        targets.extend(targets::means(&table).into_iter().map(Target::for_second_set));
    }
    if wants(Section::Sweep, &textbook) {
        targets.extend(targets::sweep(&mut timer, &textbook));
    }
    if arguments.wants(Section::Openblas) {
        let target = targets::openblas(&mut timer);
        targets.extend(timer.failures.keep("openblas", target).flatten());
    }
    if wants(Section::Parallel, &textbook) {
        targets.extend(targets::parallel(&mut timer, &textbook));
    }
    if wants(Section::CompileTime, &textbook) {
        let target = targets::compile_time(&timer, lapidary, &textbook, rounds);
        targets.extend(timer.failures.keep("compile-time", target));
    }
    if arguments.wants(Section::Sqlite) {
        targets.extend(timer.failures.keep("sqlite", targets::sqlite(lapidary, rounds)));
    }

    targets::print(&targets);
    timer.failures.finish()
}
