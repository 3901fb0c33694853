//! The parts that a tick repeats for every player, each alone and with warm caches.

mod movement;
mod packets;
mod snapshots;

criterion::criterion_group!(
    hot,
    movement::steps,
    movement::routes,
    packets::inputs,
    packets::ciphers,
    snapshots::ticks
);
criterion::criterion_main!(hot);
