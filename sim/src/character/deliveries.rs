//! Giving a character the goods that commits have sent it, each once and in order.

use std::{any::TypeId, sync::Arc};

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickwright_store::{Delivery, Goods};

use crate::{
    Outgoing, Parts, Phase, Roster, Rule, Rules, UnitId,
    rules::{Turn, runner},
    scripting::{Unhandled, note_failure},
};

/// After the handlers of `Joined`, which give a new character its components.
const TURN: Turn = Turn(Phase::Think, -1);
const SYSTEM_NAME: &str = "deliver_goods";

/// Goods have reached a character. The handler has to keep them in a saved component, since they come only once.
#[derive(Clone, Debug)]
pub struct Delivered<T> {
    /// The character, which is in this space.
    pub unit: UnitId,
    /// What another has given it, or what it gets back from a commit that failed.
    pub goods: T,
}

/// A registered type of goods.
#[derive(Clone)]
pub(crate) struct GoodsKind {
    pub name: &'static str,
    pub type_id: TypeId,
}

/// On a character that has had a delivery.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Received {
    pub last_number: u64,
    /// What this build of the game cannot read. It is tried again in each space that the character joins.
    pub unread: Vec<Goods>,
    /// Goods whose handler has panicked for this character before. They count as unread.
    pub withheld: Vec<Goods>,
}

/// The goods whose handler is running, and their receiver. After a panic, it tells which caused it.
#[derive(Resource, Default)]
pub(crate) struct InHandler(pub Option<(UnitId, Goods)>);

/// What waits for its turn in the next tick. A character without a delivery has its unread goods tried.
#[derive(Resource, Default, Serialize, Deserialize)]
struct Waiting(Vec<(UnitId, Option<Delivery>)>);

#[derive(Resource, Default)]
struct Handlers(Vec<(&'static str, Handler)>);

type Handler = Box<dyn FnMut(&mut World, UnitId, &str) -> serde_json::Result<()> + Send + Sync>;

/// Lets commits carry values of a type, under a name that must not change, and runs a system for each that arrives.
///
/// # Panics
/// If the name or the type is registered already.
pub fn goods<T, M: 'static>(rules: &mut Rules, name: &'static str, handler: impl Rule<In<Delivered<T>>, M>)
where
    T: Serialize + DeserializeOwned + 'static,
{
    let type_id = TypeId::of::<T>();
    for kind in &rules.0.goods {
        assert!(kind.name != name, "two kinds of goods are named `{name}`");
        assert!(kind.type_id != type_id, "the goods `{}` and `{name}` are of one type; give each its own", kind.name);
    }
    if !rules.has_goods() {
        rules.saved_resource::<Waiting>("deliveries").resource::<Handlers>().resource::<InHandler>();
        rules.insert_handler(TURN, SYSTEM_NAME, Arc::new(|_| Box::new(deliver_goods)));
    }
    rules.edit().goods.push(GoodsKind { name, type_id });
    rules.edit().set_ups.push(Arc::new(move |world| {
        let mut run = runner(handler.clone(), world);
        let handle = move |world: &mut World, unit, json: &str| {
            let delivered = Delivered { unit, goods: serde_json::from_str(json)? };
            run(delivered, world).ok_or_else(|| serde::de::Error::custom("the handler was skipped"))
        };
        world.resource_mut::<Handlers>().0.push((name, Box::new(handle)));
    }));
}

pub(crate) fn queue(world: &mut World, unit: UnitId, delivery: Option<Delivery>) {
    if let Some(mut waiting) = world.get_resource_mut::<Waiting>() {
        waiting.0.push((unit, delivery));
        world.part_mut::<Unhandled>().0 += 1;
    }
}

/// What is skipped here stays in the database, and is fetched again.
fn deliver_goods(world: &mut World) {
    let waiting = std::mem::take(&mut world.resource_mut::<Waiting>().0);
    world.part_mut::<Unhandled>().0 -= waiting.len();
    for (unit, delivery) in waiting {
        let Some(mut received) = received_by(world, unit) else { continue };
        let due = match delivery {
            None => std::mem::take(&mut received.unread),
            Some(Delivery { number, goods }) if number == received.last_number + 1 => {
                received.last_number = number;
                vec![goods]
            }
            Some(_) => continue,
        };
        due.into_iter().for_each(|goods| hand_over(world, unit, goods));
        Outgoing::Save(unit).send(world);
    }
}

/// Runs the handler of some goods at once.
pub(crate) fn hand_over(world: &mut World, unit: UnitId, goods: Goods) {
    let is_withheld = received_by(world, unit).is_some_and(|received| received.withheld.contains(&goods));
    world.insert_resource(InHandler(Some((unit, goods.clone()))));
    let handled = world.resource_scope(|world, mut handlers: Mut<Handlers>| {
        let (_, handle) = handlers.0.iter_mut().find(|(name, _)| *name == goods.kind && !is_withheld)?;
        Some(handle(world, unit, &goods.json))
    });
    world.insert_resource(InHandler(None));
    if let Some(Err(error)) = &handled {
        note_failure(
            world,
            format!("the goods `{}` cannot be read, and stay with their receiver: {error}", goods.kind),
        );
    }
    if !matches!(handled, Some(Ok(())))
        && let Some(mut received) = received_by(world, unit)
    {
        received.unread.push(goods);
    }
}

pub(crate) fn withhold(world: &mut World, unit: UnitId, goods: &[Goods]) -> Option<()> {
    received_by(world, unit).map(|mut received| received.withheld = goods.into())
}

fn received_by(world: &mut World, unit: UnitId) -> Option<Mut<'_, Received>> {
    let entity = world.resource::<Roster>().entity(unit)?;
    world.entity_mut(entity).insert_if_new(Received::default());
    world.get_mut(entity)
}
