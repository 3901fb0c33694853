//! What a server never sends, and a client has to survive all the same.

use std::sync::Arc;

use serde_json::json;
use tickwright::{
    data::{Game, Map, Shape as Outline},
    net::{Content, ContentError, Layout, Schema, wire::Shape},
    sim::Clock,
};

fn sent(game: Game, schema: Schema) -> Result<Content, ContentError> {
    let (content, bytes) = Content::encode(Arc::new(game), Arc::new(schema));
    Content::decode(content.hash, &bytes)
}

#[test]
fn a_wait_too_long_to_count_in_milliseconds_is_still_long() {
    assert_eq!(Clock { tick: 0, hz: 30 }.ms_in(u64::MAX / 2), u64::MAX / 30);
}

#[test]
fn content_beyond_the_limits_of_a_game_is_refused() {
    let mut map = Map::open(4, 4);
    map.add_shape(Outline { points_cm: vec![(0, 0).into(), (9, 9).into()], closed: false });
    let game = Game::built_in().with_map("yard", map);
    assert!(sent(Game::built_in(), Schema::default()).is_ok() && sent(game.clone(), Schema::default()).is_ok());
    for (path, value, part) in [
        ("/settings/tick_hz", json!(0), "tick rate"),
        ("/spaces/0/view/cell_cm", json!(0), "view"),
        ("/spaces/0/view/reach_cells", json!(1 << 20), "view"),
        ("/spaces/0/map/tile_cm", json!(0), "map"),
        ("/spaces/0/map/tiles/size/0", json!(-4), "map"),
        ("/spaces/0/map/tiles/size/0", json!(4000), "map"),
        ("/spaces/0/map/origin_cm/1", json!(i32::MAX), "map"),
        ("/spaces/0/map/shapes/0/points_cm/1/0", json!(i32::MIN), "map"),
        ("/tables/units/live/0", json!(9999), "table"),
        ("/tables/skills/rows/0/charges", json!(0), "skill"),
        ("/tables/skills/rows/0/range_cm", json!(u32::MAX), "skill"),
        ("/tables/groups/rows/0/rows/0/delay_ms", json!(u32::MAX), "effect"),
        ("/tables/groups/rows/0/rows/0/action", json!({"Blink": {"distance_cm": u32::MAX}}), "effect"),
    ] {
        let mut edited = serde_json::to_value(&game).unwrap();
        *edited.pointer_mut(path).expect(path) = value;
        let error = sent(serde_json::from_value(edited).unwrap(), Schema::default()).err().expect(path);
        assert!(error.to_string().contains(part), "{path}: {error}");
    }
}

#[test]
fn a_shape_that_nests_too_deep_is_refused() {
    let wrappers: [fn(Shape) -> Shape; 4] = [
        |shape| Shape::Optional(Box::new(shape)),
        |shape| Shape::List(Box::new(shape)),
        |shape| Shape::Either(Box::new([Shape::Bool, shape])),
        |shape| Shape::Fields(vec![("inner".into(), shape)]),
    ];
    for wrap in wrappers {
        let is_read = |depth| {
            let shape = (0..depth).fold(Shape::Bool, |shape, _| wrap(shape));
            let events = vec![Layout { name: "Deep".into(), shape }];
            sent(Game::new(Vec::new()), Schema { events, ..Schema::default() }).is_ok()
        };
        assert_eq!([65, 64].map(is_read), [false, true]);
    }
}
