//! Passing value between owners, as a game's systems ask for it.

use std::{any::TypeId, collections::BTreeMap};

use bevy_ecs::{prelude::*, system::SystemParam};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickwright_store::{Goods, Operation, Outcome};

use crate::{Envelope, Json, Outgoing, OutgoingQueue, Parts, Records, UnitId, rules::InForce, scripting};

/// Goods that change hands and records that change, all together or not at all. [`Commits`] sends it.
///
/// Take the goods out of the giver's components in the same tick. They reach the receiver, or come back to the giver,
/// through the handler that their type is registered with.
#[derive(Default)]
#[must_use]
pub struct Commit {
    parcels: Vec<Unsent>,
    operations: Vec<Operation>,
}

struct Unsent {
    from: Option<UnitId>,
    to: Option<String>,
    type_id: TypeId,
    type_name: &'static str,
    json: Json,
}

impl Commit {
    /// Passes goods from a character in this space to the character of a name, who may be offline or elsewhere.
    pub fn give<T: Serialize + DeserializeOwned + 'static>(self, from: UnitId, to: &str, goods: &T) -> Self {
        self.with(Some(from), Some(to), goods)
    }

    /// Takes goods out of the game, as payment for what the rest of the commit does.
    pub fn take<T: Serialize + DeserializeOwned + 'static>(self, from: UnitId, goods: &T) -> Self {
        self.with(Some(from), None, goods)
    }

    /// Gives a character goods from nobody.
    pub fn grant<T: Serialize + DeserializeOwned + 'static>(self, to: &str, goods: &T) -> Self {
        self.with(None, Some(to), goods)
    }

    /// Changes a record. If that fails, so does the commit.
    pub fn record(mut self, operation: Operation) -> Self {
        self.operations.push(operation);
        self
    }

    /// The goods have left their giver already. A panic undoes that, since nothing of a half-run tick is saved.
    fn with<T: Serialize + DeserializeOwned + 'static>(
        mut self,
        from: Option<UnitId>,
        to: Option<&str>,
        goods: &T,
    ) -> Self {
        let type_name = std::any::type_name::<T>();
        let json = Json::checked(goods).unwrap_or_else(|why| panic!("these `{type_name}` cannot be sent: {why}"));
        self.parcels.push(Unsent { from, to: to.map(String::from), type_id: TypeId::of::<T>(), type_name, json });
        self
    }
}

/// The system parameter that sends a [`Commit`].
#[derive(SystemParam)]
pub struct Commits<'w, 's> {
    commands: Commands<'w, 's>,
}

impl Commits<'_, '_> {
    /// Sends a commit whose outcome the game does not need.
    pub fn send(&mut self, commit: Commit) {
        self.commands.queue(move |world: &mut World| send(world, commit, None));
    }

    /// Sends a commit. Once it is on disk or has failed, this world's handler of [`Committed<T>`] gets `context`.
    pub fn send_then<T: Serialize + 'static>(&mut self, commit: Commit, context: T) {
        let context = Envelope::named(std::any::type_name::<Committed<T>>(), &context);
        self.commands.queue(move |world: &mut World| send(world, commit, Some(context)));
    }
}

/// The answer to a commit. A world that is restarted first never gets it, but the goods arrive in any case.
#[derive(Debug, Serialize, Deserialize)]
pub struct Committed<T> {
    /// What was sent with the commit.
    pub context: T,
    /// Each operation's record just after it, or why nothing happened.
    pub outcome: Outcome,
}

/// A commit on its way from a world to its server.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SentCommit {
    /// Unique among all commits and transactions.
    pub id: u128,
    /// Each with its giver and its receiver.
    pub parcels: Vec<(Option<UnitId>, Option<String>, Goods)>,
    /// What it does to records.
    pub operations: Vec<Operation>,
}

/// The contexts that wait for an answer, by the id of their commit.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct UnansweredCommits(pub BTreeMap<u128, Envelope>);

fn send(world: &mut World, Commit { parcels, operations }: Commit, context: Option<Envelope>) {
    let rules = world.part::<InForce>().0.clone();
    let name = |Unsent { from, to, type_id, type_name, json }| {
        let Some(kind) = rules.goods.iter().find(|kind| kind.type_id == type_id) else {
            panic!("`{type_name}` is in a commit, but is not registered with `App::goods`");
        };
        (from, to, Goods { kind: kind.name.into(), json: json.into_text() })
    };
    let parcels = parcels.into_iter().map(name).collect();
    let id = world.resource_mut::<Records>().new_id();
    if let Some(context) = context {
        if !rules.message_names.contains(&&*context.name) {
            scripting::note_failure(world, format!("`{}` has no handler here; add one with `committed`", context.name));
        }
        world.part_mut::<UnansweredCommits>().0.insert(id, context);
    }
    Outgoing::Commit(SentCommit { id, parcels, operations }).send(world);
}

pub(crate) fn answer(world: &mut World, id: u128, outcome: &Outcome) {
    if let Some(context) = world.part_mut::<UnansweredCommits>().0.remove(&id) {
        let Envelope { name, bytes } = context.followed_by(outcome);
        scripting::receive(world, UnitId::NONE, &name, &bytes);
    }
}

/// Whether a unit has given goods to a commit that the server has yet to take.
pub(crate) fn has_unsent_goods(world: &World, unit: UnitId) -> bool {
    let is_giver = |commit: &SentCommit| commit.parcels.iter().any(|(from, ..)| *from == Some(unit));
    world.resource::<OutgoingQueue>().0.iter().any(|it| matches!(it, Outgoing::Commit(commit) if is_giver(commit)))
}
