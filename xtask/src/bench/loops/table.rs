//! The time of each kernel under each compiler, printed as it is measured.

use lapidary_harness::kernels::Kernel;

use super::timer::{Contender, Timer};
use crate::bench::measure::geometric_mean;

const COLUMNS: [(Contender, &str); 4] = [
    (Contender::Clang, "clang"),
    (Contender::Polly, "Polly"),
    (Contender::PollyTuned, "tuned"),
    (Contender::Lapidary, "lapidary"),
];

pub struct Table(pub Vec<Row>);

/// Seconds, where the run was asked for and came out right.
pub struct Row {
    pub name: String,
    pub clang: Option<f64>,
    /// The better of the two settings.
    pub polly: Option<f64>,
    pub ours: Option<f64>,
}

impl Row {
    pub fn polly_over_clang(&self) -> Option<f64> {
        Some(self.clang? / self.polly?)
    }

    pub fn over_clang(&self) -> Option<f64> {
        Some(self.clang? / self.ours?)
    }

    pub fn over_polly(&self) -> Option<f64> {
        Some(self.polly? / self.ours?)
    }
}

impl Table {
    pub fn measure(
        timer: &mut Timer,
        title: &str,
        kernels: &[Kernel],
        only: &[Contender],
    ) -> Table {
        let headings = COLUMNS.map(|(_, heading)| format!("{heading:>11}")).concat();
        println!("\n{title:<20}{headings}{:>10}{:>10}", "vs clang", "vs Polly");
        let mut table = Table(Vec::new());
        let mut columns = [const { Vec::new() }; COLUMNS.len()];
        for kernel in kernels {
            let problem = timer.large(kernel);
            let mut cells = String::new();
            let times = COLUMNS.map(|(who, _)| {
                let is_wanted = only.is_empty() || only.contains(&who) || who == Contender::Clang;
                let seconds = is_wanted.then(|| timer.seconds(kernel, who, &problem));
                cells += &format!("{:>11}", seconds.map_or("-".to_owned(), duration));
                seconds.flatten()
            });
            columns.iter_mut().zip(times).for_each(|(column, time)| column.extend(time));
            let [clang, polly, tuned, ours] = times;
            let polly = polly.into_iter().chain(tuned).reduce(f64::min);
            let row = Row { name: kernel.name.clone(), clang, polly, ours };
            let ratios = [row.over_clang(), row.over_polly()].map(ratio).concat();
            println!("  {:<18}{cells}{ratios}", row.name);
            table.0.push(row);
        }
        let means = columns.map(|column| {
            let mean = geometric_mean(&column).filter(|_| column.len() == kernels.len());
            format!("{:>11}", mean.map_or("-".to_owned(), |mean| duration(Some(mean))))
        });
        let ratios = [Row::over_clang, Row::over_polly].map(|of| geometric_mean(&table.all(of)));
        println!("  {:<18}{}{}", "geometric mean", means.concat(), ratios.map(ratio).concat());
        table
    }

    /// A figure of every row that has it.
    pub fn all(&self, figure: fn(&Row) -> Option<f64>) -> Vec<f64> {
        self.0.iter().filter_map(figure).collect()
    }
}

/// The time of a run that was attempted.
pub fn duration(seconds: Option<f64>) -> String {
    match seconds {
        None => "FAILED".to_owned(),
        Some(seconds @ 1.0..) => format!("{seconds:.2} s "),
        Some(seconds @ 1e-3..) => format!("{:.2} ms", seconds * 1e3),
        Some(seconds) => format!("{:.2} µs", seconds * 1e6),
    }
}

/// A cell ten characters wide.
pub fn ratio(value: Option<f64>) -> String {
    value.map_or(format!("{:>10}", "-"), |value| format!("{value:>9.2}×"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_leaves_out_the_rows_that_lack_a_time() {
        let row = |ours| Row { name: String::new(), clang: Some(8.0), polly: None, ours };
        let table = Table(vec![row(Some(4.0)), row(None), row(Some(1.0))]);
        assert!((geometric_mean(&table.all(Row::over_clang)).unwrap() - 4.0).abs() < 1e-12);
        assert_eq!(geometric_mean(&table.all(Row::over_polly)), None);
    }
}
