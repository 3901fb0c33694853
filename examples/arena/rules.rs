//! Any four players in the queue get an arena of their own, and come back when one is left. Players can trade.

use std::collections::{BTreeMap, BTreeSet};

use tickwright::prelude::*;

pub const FIRST_ITEMS: usize = 500;
const MATCH_SIZE: usize = 4;
const MATCH_MS: u32 = 120_000;

pub fn app() -> App {
    App::default().folder(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/arena/game")).add(matches).add(trading)
}

fn matches(app: App) -> App {
    app.realm(|realm| realm.resource::<Queue>().call(enqueue).on(dequeue).receive(announce))
        .event::<Won>()
        .on(start_clock)
        .on(count_the_living)
        .timer(end_match)
}

fn trading(app: App) -> App {
    app.private::<Bag>()
        .saved::<Bag>("bag")
        .goods("items", unpack)
        .resource::<Offers>()
        .on(hand_out_bag)
        .on(withdraw_offer)
        .call(trade)
        .committed(confirm_trade)
}

#[derive(Resource, Default, Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
struct Queue(Vec<String>);

/// Its answer is the number of players that are still missing.
pub struct Enqueue;
packed!(Enqueue {});

impl Callable for Enqueue {
    type Answer = u32;
}

#[derive(Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
pub struct Won(pub String);
packed!(Won(name));

#[derive(Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
struct MatchEnd;

fn enqueue(
    In(Call { from, .. }): In<Call<Enqueue, String>>,
    players: Res<Players>,
    mut queue: ResMut<Queue>,
    mut orders: RealmOrders,
) -> Result<u32, String> {
    if queue.0.contains(&from) || players.get(&from).is_none_or(|player| player.address().instance.is_some()) {
        return Err("you are in the queue or in a match".into());
    }
    queue.0.push(from);
    let missing_count = MATCH_SIZE - queue.0.len();
    if missing_count == 0 {
        let instance = orders.open_instance("arena", &MATCH_MS);
        queue.0.drain(..).for_each(|name| orders.send_to(&name, "arena", Some(&instance)));
    }
    Ok(missing_count as u32)
}

fn dequeue(In(LoggedOut { name, .. }): In<LoggedOut>, mut queue: ResMut<Queue>) {
    queue.0.retain(|waiting| *waiting != name);
}

fn announce(In(won): In<Won>, mut orders: RealmOrders) {
    orders.tell(To::Everyone, won);
}

fn start_clock(_: In<Opened>, instance: Res<Instance>, mut timers: Timers<MatchEnd>) {
    if let Some(match_ms) = instance.parameters() {
        timers.start(match_ms, MatchEnd);
    }
}

type Fighters<'w, 's> = Units<'w, 's, (&'static Name, &'static Health), With<Progress>>;

fn count_the_living(_: In<Died>, instance: Res<Instance>, fighters: Fighters, mut timers: Timers<MatchEnd>) {
    if instance.name().is_some() && fighters.iter().filter(|(_, (_, health))| health.0 > 0).count() <= 1 {
        timers.cancel(|_| true);
        timers.start(0, MatchEnd);
    }
}

fn end_match(_: In<MatchEnd>, fighters: Fighters, mut orders: Orders) {
    if let Some((_, (name, _))) = fighters.iter().max_by_key(|(_, (_, health))| health.0) {
        orders.tell_realm(Won(name.0.clone()));
    }
    fighters.iter().for_each(|(unit, _)| orders.send_back(unit));
}

/// Each item has a name of its own.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
pub struct Bag(pub Vec<String>);
packed!(Bag(items));

/// Its answer is `false` while the other has made no offer that matches, and `true` once the trade is on disk.
pub struct Trade {
    pub with: String,
    pub give: Vec<String>,
    pub take: Vec<String>,
}
packed!(Trade { with, give, take });

impl Callable for Trade {
    type Answer = bool;
}

/// By the name of its maker: their unit, and what they have proposed to whom.
#[derive(Resource, Default, Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
struct Offers(BTreeMap<String, (UnitId, Terms)>);

type Terms = (String, BTreeSet<String>, BTreeSet<String>);

fn hand_out_bag(In(Joined { unit, name }): In<Joined>, bags: Units<&Bag>, mut orders: Orders) {
    if bags.get(unit).is_none() {
        orders.insert(unit, Bag((0..FIRST_ITEMS).map(|number| format!("gem {number} of {name}")).collect()));
    }
}

fn withdraw_offer(In(Left { name, .. }): In<Left>, mut offers: ResMut<Offers>) {
    offers.0.remove(&name);
}

fn trade(
    In(Call { from, request, caller }): In<Call<Trade>>,
    mut traders: Units<(&Name, &mut Bag)>,
    mut offers: ResMut<Offers>,
    mut commits: Commits,
    mut answers: Answers,
) -> Result<Deferred, String> {
    let name = traders.get(from).ok_or("you have no bag")?.0.0.clone();
    let (give, take) = (BTreeSet::from_iter(request.give), BTreeSet::from_iter(request.take));
    let mirrored = (name.clone(), take.clone(), give.clone());
    let Some(&(other, _)) = offers.0.get(&request.with).filter(|it| it.0 != from && it.1 == mirrored) else {
        offers.0.insert(name, (from, (request.with, give, take)));
        answers.answer(caller, Ok(false));
        return Ok(Deferred);
    };
    offers.0.remove(&request.with);
    let count_in =
        |unit, items: &BTreeSet<_>| Some(traders.get(unit)?.1.0.iter().filter(|it| items.contains(*it)).count());
    if count_in(from, &give) != Some(give.len()) || count_in(other, &take) != Some(take.len()) {
        return Err("some of those items are not there".into());
    }
    let mut commit = Commit::default();
    for (giver, receiver, items) in [(from, &request.with, give), (other, &name, take)] {
        traders.get_mut(giver).expect("it has the items").1.0.retain(|item| !items.contains(item));
        commit = commit.give(giver, receiver, &Bag(items.into_iter().collect()));
    }
    commits.send_then(commit, caller);
    Ok(Deferred)
}

fn unpack(In(Delivered { unit, goods }): In<Delivered<Bag>>, mut bags: Units<&mut Bag>) {
    bags.get_mut(unit).expect("every character gets a bag as it joins").0.extend(goods.0);
}

fn confirm_trade(In(Committed { context, outcome }): In<Committed<Caller<Trade>>>, mut answers: Answers) {
    answers.answer(context, outcome.map(|_| true).map_err(|error| error.to_string()));
}
