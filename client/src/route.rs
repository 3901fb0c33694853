//! Click-to-move. The client finds its own way, and sends each corner as the point to walk to, so it is predicted.

use glam::{IVec2, Vec2};
use tickwright_sim::{Body, Obstacle, Tick, Walk};

use crate::Client;

#[derive(Default)]
pub(crate) struct Route {
    /// The remaining corners, in reverse order.
    pub corners_cm: Vec<IVec2>,
    /// The first step of the walk that the game last asked for.
    pub asked_at: Tick,
}

/// Finds a route to a point and starts along it. Returns whether there is one.
pub(crate) fn find(client: &mut Client, point_m: Vec2) -> bool {
    let corners_cm = Walk::to(point_m).goal_cm().and_then(|goal_cm| {
        let (from_cm, body, barriers) = unit_and_barriers(client)?;
        client.scene.as_ref()?.predictor.terrain.route(from_cm, goal_cm, body, &barriers).corners_cm
    });
    client.route.corners_cm = corners_cm.unwrap_or_default();
    client.route.corners_cm.reverse();
    client.session.input.walk = client.route.corners_cm.last().map_or(Walk::Stay, |&corner_cm| Walk::To(corner_cm));
    !client.route.corners_cm.is_empty()
}

/// Points the input at the next corner, skipping those that the unit can walk straight past.
pub(crate) fn follow(client: &mut Client) {
    // Any other way of walking ends it.
    if client.route.corners_cm.last().copied() != client.session.input.walk.goal_cm() {
        client.route.corners_cm.clear();
    }
    let Some((at_cm, body, barriers)) = client.route.corners_cm.first().and_then(|_| unit_and_barriers(client)) else {
        return;
    };
    let (Some(scene), corners_cm) = (&client.scene, &mut client.route.corners_cm) else { return };
    let is_clear = |to_cm| scene.predictor.terrain.is_way_clear(at_cm, to_cm, body, &barriers);
    while corners_cm.last() == Some(&at_cm) || matches!(corners_cm[..], [.., after_cm, _] if is_clear(after_cm)) {
        corners_cm.pop();
    }
    match corners_cm.last() {
        None => client.session.input.walk = Walk::Stay,
        Some(&next_cm) if is_clear(next_cm) => client.session.input.walk = Walk::To(next_cm),
        // It has been pushed aside, or something has closed.
        Some(_) => {
            let goal_m = corners_cm[0].as_vec2() / 100.0;
            find(client, goal_m);
        }
    }
}

fn unit_and_barriers(client: &Client) -> Option<(IVec2, Body, Vec<Obstacle>)> {
    let barriers = client.barriers().map(|(_, barrier)| barrier.obstacle).collect();
    Some((client.scene.as_ref()?.predictor.predicted_cm()?, client.own()?.get()?, barriers))
}
