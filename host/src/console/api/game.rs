//! The game's files, as the server has them: the tables' state, and the maps.

use axum::{Json, Router, extract::State, routing::get};
use glam::IVec2;
use serde_json::{Value, json};
use tickwright_data::{Bounds, KindId, Problem, UnitRow};

use super::{
    reply::{metres, not_found},
    units::default_team,
};
use crate::{
    console::state::Console,
    http::{error::HttpError, extract::PathParams},
};

pub(super) fn routes() -> Router<Console> {
    Router::new().route("/api/tables", get(tables)).route("/api/maps/{name}", get(map))
}

async fn tables(State(Console { live_content, .. }): State<Console>) -> Json<Value> {
    let game = live_content.game();
    let files = live_content.report();
    let problem = |Problem { file, line, column, message }: &Problem| json!({ "file": file, "row": line, "column": column, "message": message });
    let unit = |(id, row): (KindId, &UnitRow)| {
        json!({
            "id": row.id,
            "row": id.0,
            "name": row.client.get("name"),
            "colour": row.client.get("colour"),
            "radius_m": f64::from(row.radius_cm) / 100.0,
            "default_team": default_team(row),
            "is_playable": row.id == game.settings.player_unit || row.ai.is_none() && !row.skills.is_empty(),
        })
    };
    Json(json!({
        "version": files.version.to_string(),
        "edition": files.edition,
        "changed_ago_s": files.changed_at.map(|at| at.elapsed().as_secs()),
        "changes": files.changes,
        "unlisted_changes": files.unlisted_changes,
        "errors": files.errors.iter().map(problem).collect::<Value>(),
        "unlisted_errors": files.unlisted_errors,
        "warnings": files.warnings.iter().map(problem).collect::<Value>(),
        "unlisted_warnings": files.unlisted_warnings,
        "needs_restart": files.needs_restart,
        "player_unit": game.settings.player_unit,
        "first_space": game.settings.first_space,
        "spaces": game.spaces.iter().map(|space| &*space.name).collect::<Value>(),
        "units": game.tables.units.iter().map(unit).collect::<Value>(),
    }))
}

async fn map(State(console): State<Console>, PathParams(name): PathParams<String>) -> Result<Json<Value>, HttpError> {
    let game = console.live_content.game();
    let index = game.space_index(&name).ok_or_else(|| not_found("the game has no such space"))?;
    let describe = move || {
        let space = &game.spaces[index];
        let map = &game.spaces[index].map;
        let corners = |ends: [IVec2; 2]| ends.map(metres).concat();
        let mark = |class: &str, label: Option<&str>, Bounds { min_cm, max_cm }| json!({ "class": class, "label": label, "box": corners([min_cm, max_cm]) });
        let starts = map.starts.iter().map(|start| mark("start", start.team.as_deref(), start.bounds));
        let camps = map.camps.iter().map(|camp| mark("camp", Some(&camp.unit), camp.bounds));
        let portals = map.portals.iter().map(|portal| mark("portal", Some(&portal.to), portal.bounds));
        let gates = map.gates.iter().map(|gate| mark("gate", gate.name.as_deref(), gate.bounds));
        json!({
            "bounds": corners(map.bounds_cm().into()),
            "size_tiles": map.size_tiles(),
            "solid": tickwright_tools::draw_grid(map),
            "walls": map.wall_segments().into_iter().map(corners).collect::<Vec<_>>(),
            "cell_m": f64::from(space.view.cell_cm) / 100.0,
            "marks": starts.chain(camps).chain(portals).chain(gates).collect::<Value>(),
        })
    };
    Ok(Json(tokio::task::spawn_blocking(describe).await.expect("describing a map does not panic")))
}
