//! `tickwright path`

use std::{
    fs,
    hint::black_box,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::{DVec2, IVec2};
use pathfinding::directed::astar::astar;
use serde::Serialize;
use tickwright_data::{COORDINATE_CM_MAX, Map, RADIUS_CM_RANGE};
use tickwright_sim::{Body, Terrain};

use super::Output;

const CM_PER_M: f64 = 100.0;
/// The costs of grid A*'s moves. Their ratio is the square root of two to seven places.
const STRAIGHT: u64 = 2_378;
const DIAGONAL: u64 = 3_363;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A map's file
    map: PathBuf,
    /// A Moving AI scenario: one query a line, from tile centre to tile centre
    #[arg(long, value_name = "FILE", required_unless_present = "from", conflicts_with_all = ["from", "to"])]
    scen: Option<PathBuf>,
    /// Where the route starts, in metres
    #[arg(long, value_name = "X,Y", value_parser = place_cm, requires = "to", allow_hyphen_values = true)]
    from: Option<IVec2>,
    /// Where it ends
    #[arg(long, value_name = "X,Y", value_parser = place_cm, requires = "from", allow_hyphen_values = true)]
    to: Option<IVec2>,
    /// The body's radius, in metres
    #[arg(long, value_name = "M", value_parser = body, default_value = "0.4")]
    radius: Body,
    /// Also time plain A* on the grid of tiles, and compare the lengths with the scenario's optima
    #[arg(long, conflicts_with_all = ["from", "to"])]
    compare: bool,
}

struct Query {
    from_cm: IVec2,
    to_cm: IVec2,
    /// The shortest way on the grid, which a scenario gives.
    optimum_m: Option<f64>,
}

#[derive(Serialize)]
struct Report {
    /// In metres, with the start.
    paths: Vec<Option<Vec<DVec2>>>,
    us_per_query: f64,
    work_per_query: f64,
    prepare_ms: f64,
    #[serde(flatten)]
    comparison: Option<Comparison>,
}

#[derive(Serialize)]
struct Comparison {
    grid_us_per_query: f64,
    speed_ratio: f64,
    /// The ratio of a route's length to the published optimum, over the queries that have both.
    length_ratio_mean: Option<f64>,
    length_ratio_max: Option<f64>,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let Arguments { map, scen, from, to, radius: body, compare } = arguments;
    let terrain = Terrain::new(Arc::new(Map::load(&map)?));
    let queries = match &scen {
        Some(file) => read_scenario(file, terrain.map())?,
        None => from.zip(to).map(|(from_cm, to_cm)| Query { from_cm, to_cm, optimum_m: None }).into_iter().collect(),
    };

    let began = Instant::now();
    terrain.prepare_routes(body);
    let prepare_ms = began.elapsed().as_secs_f64() * 1e3;
    let (searches, us_per_query) =
        time("routes", &queries, output, |it| terrain.route_within(it.from_cm, it.to_cm, body, &[], u32::MAX));
    let work_per_query = searches.iter().map(|search| f64::from(search.work)).sum::<f64>() / queries.len() as f64;
    let paths = queries.iter().zip(searches).map(|(query, search)| {
        Some([query.from_cm].into_iter().chain(search.corners_cm?).map(|at_cm| at_cm.as_dvec2() / CM_PER_M).collect())
    });
    let mut report = Report { paths: paths.collect(), us_per_query, work_per_query, prepare_ms, comparison: None };
    report.comparison = compare.then(|| compare_with_grid(terrain.map(), &queries, &report, output));
    output.print(&report, || if scen.is_some() { summarise(&report) } else { list_corners(&report) })
}

/// The answers, and the mean time for one in microseconds.
fn time<T>(label: &'static str, queries: &[Query], output: Output, answer: impl Fn(&Query) -> T) -> (Vec<T>, f64) {
    let mut total_s = 0.0;
    let answers = output.progress(label, queries.len()).wrap_iter(queries.iter()).map(|query| {
        let began = Instant::now();
        let answer = black_box(answer(query));
        total_s += began.elapsed().as_secs_f64();
        answer
    });
    (answers.collect(), total_s * 1e6 / queries.len() as f64)
}

fn compare_with_grid(map: &Map, queries: &[Query], report: &Report, output: Output) -> Comparison {
    let solid = map.solid_centres();
    let size = map.size_tiles();
    let is_free = |tile: IVec2| is_within(tile, size) && !solid[(tile.y * size.x + tile.x) as usize];
    let (_, grid_us_per_query) =
        time("grid A*", queries, output, |it| search_grid(map.tile_at(it.from_cm), map.tile_at(it.to_cm), &is_free));
    let ratios = queries.iter().zip(&report.paths).filter_map(|(query, path)| {
        Some(length_m(path.as_ref()?) / query.optimum_m.filter(|&optimum_m| optimum_m > 0.0)?)
    });
    let ratios: Vec<f64> = ratios.collect();
    Comparison {
        grid_us_per_query,
        speed_ratio: grid_us_per_query / report.us_per_query,
        length_ratio_mean: (!ratios.is_empty()).then(|| ratios.iter().sum::<f64>() / ratios.len() as f64),
        length_ratio_max: ratios.into_iter().reduce(f64::max),
    }
}

/// The baseline: A* with eight moves, the octile heuristic, and no cutting of corners.
fn search_grid(from: IVec2, to: IVec2, is_free: &impl Fn(IVec2) -> bool) -> Option<(Vec<IVec2>, u64)> {
    const MOVES: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
    let octile = |by: IVec2| {
        let by = by.abs().as_u64vec2();
        STRAIGHT * by.max_element() + (DIAGONAL - STRAIGHT) * by.min_element()
    };
    let successors = |&tile: &IVec2| {
        let is_open = move |&by: &IVec2| [by, by.with_x(0), by.with_y(0)].into_iter().all(|it| is_free(tile + it));
        MOVES.into_iter().map(IVec2::from).filter(is_open).map(move |by| (tile + by, octile(by)))
    };
    astar(&from, successors, |&tile| octile(to - tile), |&tile| tile == to)
}

fn is_within(tile: IVec2, size: IVec2) -> bool {
    tile.cmpge(IVec2::ZERO).all() && tile.cmplt(size).all()
}

fn length_m(path: &[DVec2]) -> f64 {
    path.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

fn list_corners(report: &Report) -> Vec<String> {
    let [Some(path)] = &report.paths[..] else { return vec!["no route".into()] };
    let total = format!("{:.2} m, found in {:.1} us", length_m(path), report.us_per_query);
    path.iter().map(|at| format!("{:.2},{:.2}", at.x, at.y)).chain([total]).collect()
}

fn summarise(Report { paths, us_per_query, work_per_query, prepare_ms, comparison }: &Report) -> Vec<String> {
    let mut lines = vec![
        format!("routes found  {} of {}", paths.iter().flatten().count(), paths.len()),
        format!("preparation   {prepare_ms:.1} ms"),
        format!("mean search   {us_per_query:.1} us, {work_per_query:.0} work"),
    ];
    if let Some(it) = comparison {
        lines.push(format!("grid A*       {:.1} us, {:.1} times as long", it.grid_us_per_query, it.speed_ratio));
        if let Some((mean, max)) = it.length_ratio_mean.zip(it.length_ratio_max) {
            lines.push(format!(
                "length        {:.1}% of the optimum on average, {:.1}% at most",
                mean * 1e2,
                max * 1e2
            ));
        }
    }
    lines
}

fn read_scenario(file: &Path, map: &Map) -> Result<Vec<Query>> {
    let shown = file.display();
    let text = fs::read_to_string(file).with_context(|| format!("{shown}: cannot read the scenario"))?;
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).peekable();
    lines.next_if(|(_, line)| line.starts_with("version"));
    let queries = lines.map(|(number, line)| read_query(line, map).with_context(|| format!("{shown}:{number}")));
    let queries = queries.collect::<Result<Vec<_>>>()?;
    ensure!(!queries.is_empty(), "{shown}: the scenario has no queries");
    Ok(queries)
}

fn read_query(line: &str, map: &Map) -> Result<Query> {
    // Counted from the end, as the map's name may hold spaces.
    let [_, _, .., width, height, from_x, from_y, to_x, to_y, optimum] =
        line.split_whitespace().collect::<Vec<_>>()[..]
    else {
        bail!("a query has nine fields: bucket, map, width, height, start x, start y, goal x, goal y and length");
    };
    let pair = |name: &str, x: &str, y: &str| match (x.parse(), y.parse()) {
        (Ok(x), Ok(y)) => Ok(IVec2::new(x, y)),
        _ => Err(anyhow!("the {name} must be two whole numbers, not {x:?} and {y:?}")),
    };
    let stated = pair("map's size", width, height)?;
    let size = map.size_tiles();
    ensure!(stated == size, "the query is for a map of {width} x {height} tiles, but this has {} x {}", size.x, size.y);
    let centre_cm = |name, x, y| {
        let tile = pair(name, x, y)?;
        ensure!(is_within(tile, size), "the {name} {x},{y} is outside the map");
        Ok(map.tile_centre_cm(tile))
    };
    let optimum_tiles = optimum.parse().ok().filter(|tiles: &f64| tiles.is_finite() && *tiles >= 0.0);
    let optimum_tiles =
        optimum_tiles.with_context(|| format!("the length must be a number from 0 up, not {optimum:?}"))?;
    let tile_m = f64::from(map.tile_centre_cm(IVec2::X).x - map.tile_centre_cm(IVec2::ZERO).x) / CM_PER_M;
    let from_cm = centre_cm("start", from_x, from_y)?;
    let to_cm = centre_cm("goal", to_x, to_y)?;
    Ok(Query { from_cm, to_cm, optimum_m: Some(optimum_tiles * tile_m) })
}

fn centimetres(metres: &str) -> Option<i32> {
    let cm = (metres.trim().parse::<f64>().ok()? * CM_PER_M).round();
    (cm.abs() <= f64::from(COORDINATE_CM_MAX)).then_some(cm as i32)
}

fn place_cm(text: &str) -> Result<IVec2, String> {
    let place_cm = text.split_once(',').and_then(|(x, y)| Some(IVec2::new(centimetres(x)?, centimetres(y)?)));
    let far_m = f64::from(COORDINATE_CM_MAX) / CM_PER_M;
    place_cm.ok_or_else(|| format!("must be two numbers of metres within {far_m} of zero, such as 12.5,3"))
}

fn body(text: &str) -> Result<Body, String> {
    let radius_cm = centimetres(text).and_then(|cm| cm.try_into().ok()).filter(|cm| RADIUS_CM_RANGE.contains(cm));
    let [least_m, most_m] = [RADIUS_CM_RANGE.start(), RADIUS_CM_RANGE.end()].map(|&cm| f64::from(cm) / CM_PER_M);
    radius_cm.map(|radius_cm| Body { radius_cm }).ok_or_else(|| format!("must be from {least_m} to {most_m} metres"))
}
