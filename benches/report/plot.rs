//! The plot of a tick's CPU against the number of players.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

use crate::page::grouped;

/// They can be told apart by those who are colour-blind.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(110, 110, 110), RGBColor(213, 94, 0), RGBColor(0, 158, 115)];

/// A name, and the milliseconds for some counts of players.
pub type Line = (&'static str, Vec<(f64, f64)>);

pub fn draw(lines: &[Line]) -> Result<()> {
    let path = Path::new(crate::ROOT).join("docs/performance.svg");
    let canvas = SVGBackend::new(&path, (720, 400)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(55)
        .build_cartesian_2d((900.0..56_000.0).log_scale(), (0.05..1000.0).log_scale())?;
    chart
        .configure_mesh()
        .light_line_style(WHITE)
        .label_style(("sans-serif", 16))
        .x_label_formatter(&|&players: &f64| {
            Some(grouped(players as usize)).filter(|it| it.starts_with(['1', '2', '5'])).unwrap_or_default()
        })
        .y_label_formatter(&|ms| ms.to_string())
        .x_desc("players in bench field")
        .y_desc("ms of CPU a tick")
        .draw()?;
    for ((name, points), colour) in lines.iter().zip(COLOURS) {
        let line = LineSeries::new(points.iter().copied(), colour.filled().stroke_width(2)).point_size(4);
        chart.draw_series(line)?.label(*name).legend(move |(x, y)| Circle::new((x + 10, y), 4, colour.filled()));
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperRight).label_font(("sans-serif", 16)).background_style(WHITE).draw()?;
    Ok(canvas.present()?)
}
