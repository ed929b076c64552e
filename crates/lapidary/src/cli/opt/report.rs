//! The statistics and times of a run, as people and programs read them.

use std::time::Duration;

use lapidary_pass::Log;

pub(super) fn statistics(log: &Log) -> String {
    let rows = log.statistics();
    let pass_width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let lines = rows
        .iter()
        .map(|(pass, statistic, count)| format!("{count:>9} {pass:pass_width$} - {statistic}\n"));
    std::iter::once("Statistics\n".to_owned()).chain(lines).collect()
}

/// An object with a member for each pass, which has one for each statistic.
pub(super) fn statistics_json(log: &Log) -> String {
    let mut passes = serde_json::json!({});
    for (pass, statistic, count) in log.statistics() {
        passes[pass][statistic] = count.into();
    }
    format!("{passes:#}\n")
}

/// `stages` are the steps of the whole command, by the clock on the wall.
pub(super) fn times(log: &Log, stages: &[(&str, Duration)]) -> String {
    let rows = log.times();
    let total = rows.iter().map(|row| row.1).sum::<Duration>().as_secs_f64().max(f64::MIN_POSITIVE);
    let mut text = format!(
        "Time of passes, summed over threads\n{:>10} {:>6} {:>8}  pass\n",
        "seconds", "share", "runs"
    );
    for (pass, time, runs) in rows {
        let seconds = time.as_secs_f64();
        text += &format!("{seconds:>10.4} {:>5.1}% {runs:>8}  {pass}\n", 100.0 * seconds / total);
    }
    text += "Elapsed time\n";
    text.extend(
        stages.iter().map(|(stage, time)| format!("{:>10.4}  {stage}\n", time.as_secs_f64())),
    );
    text
}
