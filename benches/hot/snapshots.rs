//! The three parts of a tick that a thousand walkers take turns in: moving, capturing and sending.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bevy_ecs::entity::Entity;
use criterion::{Criterion, Throughput};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tickwright_data::{Game, Map, UnitRow};
use tickwright_net::{ClientId, Encoder, Outbox, Recipient, Registry, Replicator, Viewer, wire::*};
use tickwright_sim::{Command, Heading, Input, NewUnit, Rules, Space, Stage, Untimed, Walk};

const WALKERS: u32 = 1000;
const SIDE_M: u32 = 303;
const TURN_INTERVAL_TICKS: u32 = 45;
const ACK_AGE_DATAGRAMS: u64 = 2;

struct Field {
    space: Space,
    registry: Registry,
    replicator: Replicator,
    encoders: [Encoder; 1],
    walkers: Vec<(Entity, Input, Viewer)>,
    outbox: Outbox,
    random: Pcg64Mcg,
}

impl Field {
    fn new() -> Self {
        let game = Game::new(vec![UnitRow::new("walker")]).with_map("field", Map::open(SIDE_M, SIDE_M));
        let mut space = Space::new(&Rules::default(), Stage::new(Arc::new(game), 0), 1, 0);
        let walker = |_| {
            let unit =
                space.apply(&Command::Spawn(NewUnit { kind: "walker".into(), ..NewUnit::default() }.into())).unwrap();
            space.apply(&Command::Possess(unit)).unwrap();
            (space.entity(unit).unwrap(), Input::default(), Viewer::default())
        };
        let walkers = (0..WALKERS).map(walker).collect();
        let (registry, encoders) = Default::default();
        let replicator = Replicator::new(&registry, space.world_mut());
        Self {
            space,
            registry,
            replicator,
            encoders,
            walkers,
            outbox: Outbox::default(),
            random: Pcg64Mcg::seed_from_u64(1),
        }
    }

    /// Gives the time of each part.
    fn tick(&mut self) -> [Duration; 3] {
        let Self { space, registry, replicator, encoders, walkers, outbox, random } = self;
        let tick = space.clock().tick + 1;
        for (entity, input, viewer) in &mut *walkers {
            if random.random_ratio(1, TURN_INTERVAL_TICKS) {
                input.walk = Walk::Along(Heading::new(random.random()));
            }
            space.queue_input(*entity, tick, *input).unwrap();
            viewer.confirm(Acks { newest: viewer.last_sent() - ACK_AGE_DATAGRAMS, mask: u32::MAX });
        }
        outbox.clear();

        let (began, mut moving) = (Instant::now(), Duration::ZERO);
        space.tick(&mut Untimed, |world, _| {
            moving = began.elapsed();
            replicator.capture(registry, world);
        });
        let captured = began.elapsed();
        let mut sender = replicator.senders(encoders).next().expect("one was asked for");
        sender.prepare();
        for (index, &mut (unit, _, ref mut viewer)) in (0..).zip(walkers) {
            let (client, visit, steps) = (ClientId::first_at(index), Visit(0), (tick, tick));
            sender.send(Recipient { client, visit, viewer, unit, steps, echo: None, is_thin: false }, outbox, None);
        }
        [moving, captured - moving, began.elapsed() - captured]
    }
}

pub fn ticks(criterion: &mut Criterion) {
    let (mut field, mut group) = (Field::new(), criterion.benchmark_group("1,000 walkers"));
    group.throughput(Throughput::Elements(WALKERS.into()));
    for (part, name) in ["systems", "capture", "send"].into_iter().enumerate() {
        group.bench_function(name, |bencher| bencher.iter_custom(|count| (0..count).map(|_| field.tick()[part]).sum()));
    }
}
