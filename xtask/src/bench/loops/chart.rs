//! A table as an SVG chart: each kernel's speed against clang's, on a logarithmic axis.

use std::fmt::Write;

use super::table::{Row, Table};
use crate::bench::measure::geometric_mean;

const WIDTH: f64 = 760.0;
const LEFT: f64 = 130.0;
const RIGHT: f64 = 50.0;
const TOP: f64 = 56.0;
const ROW_HEIGHT: f64 = 22.0;
const BAR_HEIGHT: f64 = 8.0;

/// Names and colours, which stay apart for colour-blind readers.
const SERIES: [(&str, &str); 2] =
    [("Lapidary -O3", "#0072b2"), ("Polly, the better of two settings", "#e69f00")];

pub fn draw(table: &Table) -> String {
    let figures = [Row::over_clang, Row::polly_over_clang];
    let mut rows: Vec<_> =
        table.0.iter().map(|row| (row.name.as_str(), figures.map(|of| of(row)))).collect();
    rows.sort_by(|(_, a), (_, b)| b[0].unwrap_or(0.0).total_cmp(&a[0].unwrap_or(0.0)));
    rows.insert(0, ("geometric mean", figures.map(|of| geometric_mean(&table.all(of)))));

    let powers = || rows.iter().flat_map(|(_, speeds)| speeds).flatten().map(|speed| speed.log2());
    let (low, high) = (powers().fold(0.0, f64::min).floor(), powers().fold(1.0, f64::max).ceil());
    let x = |power: f64| LEFT + (power - low) / (high - low) * (WIDTH - LEFT - RIGHT);
    let bottom = TOP + ROW_HEIGHT * rows.len() as f64;
    let height = bottom + 10.0;

    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' \
         viewBox='0 0 {WIDTH} {height}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='10' y='22' font-weight='bold'>Speed against clang -O3</text>\n"
    );
    for ((name, colour), left) in SERIES.into_iter().zip([300.0, 430.0]) {
        _ = writeln!(svg, "<rect x='{left}' y='12' width='12' height='12' fill='{colour}'/>");
        _ = writeln!(svg, "<text x='{}' y='22'>{name}</text>", left + 17.0);
    }
    for power in low as i32..=high as i32 {
        let (at, label) = (x(power.into()), 2f64.powi(power));
        let stroke = if power == 0 { "#333" } else { "#ddd" };
        _ = writeln!(svg, "<path d='M{at:.1} {}V{bottom}' stroke='{stroke}'/>", TOP - 4.0);
        _ = writeln!(
            svg,
            "<text x='{at:.1}' y='{}' text-anchor='middle'>{label}×</text>",
            TOP - 9.0
        );
    }
    for (index, (name, speeds)) in rows.iter().enumerate() {
        let top = TOP + ROW_HEIGHT * index as f64;
        let weight = if index == 0 { "bold" } else { "normal" };
        let place = format!("x='{}' y='{}' text-anchor='end'", LEFT - 8.0, top + 13.0);
        _ = writeln!(svg, "<text {place} font-weight='{weight}'>{name}</text>");
        for ((speed, (_, colour)), y) in
            speeds.iter().zip(SERIES).zip([top, top + BAR_HEIGHT + 1.0])
        {
            let Some(speed) = speed else { continue };
            let (start, end) = (x(0.0), x(speed.log2()));
            let bar = format!("M{start:.1} {y}H{end:.1}v{BAR_HEIGHT}H{start:.1}z");
            _ = writeln!(svg, "<path d='{bar}' fill='{colour}'/>");
            let place = format!("x='{:.1}' y='{}'", start.max(end) + 4.0, y + BAR_HEIGHT - 0.5);
            _ = writeln!(svg, "<text {place} font-size='9'>{speed:.1}</text>");
        }
    }
    svg + "</svg>\n"
}
