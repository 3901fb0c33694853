use tickwright::{data::Game, net::wire::Value, prelude::*, sim::TransferTo};

use crate::{
    component,
    rig::{BAD, PERFECT, ms},
    start, unit_of, wait_until_playing,
};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Bag {
    items: Vec<String>,
}
packed!(Bag { items });

/// Gives the bag so many items, and replaces the one in the middle. No items remove the bag.
struct Fill {
    count: u32,
    middle: String,
}
packed!(Fill { count, middle });

impl Callable for Fill {
    type Answer = ();
}

fn with_bags() -> Harness {
    let fill = |In(Call { from, request, .. }): In<Call<Fill>>, mut orders: Orders| {
        let mut items: Vec<_> = (0..request.count).map(|number| format!("a fine item, number {number}")).collect();
        match items.get_mut(request.count as usize / 2) {
            Some(item) => {
                *item = request.middle;
                orders.insert(from, Bag { items });
            }
            None => orders.remove::<Bag>(from),
        }
        Ok::<_, String>(())
    };
    start(&App::default().private::<Bag>().saved::<Bag>("bag").call(fill))
}

fn fill(harness: &mut Harness, count: u32, middle: &str) {
    harness.call(0, &Fill { count, middle: middle.into() }).unwrap();
}

fn seen_by(harness: &Harness, player: usize) -> Option<Bag> {
    harness.players[player].client.own().unwrap().get()
}

fn received_bytes(harness: &mut Harness, player: usize) -> usize {
    harness.players[player].datagram_bytes.drain(..).sum()
}

#[test]
fn a_bag_of_5000_reaches_its_owner_alone_before_the_answer_on_a_bad_link() {
    let mut harness = with_bags();
    let [ada, bea] = ["ada", "bea"].map(|name| harness.join(Ticket::named(name), BAD));
    for count in [5000, 47, 0, 1] {
        fill(&mut harness, count, "a sword");
        assert_eq!(seen_by(&harness, ada), component(&harness, "ada"));
        assert_eq!(seen_by(&harness, ada).map(|bag| bag.items.len() as u32), Some(count).filter(|&count| count > 0));
    }
    let ada_as_seen = harness.players[bea].client.unit(unit_of(&harness, "ada")).unwrap();
    assert_eq!((ada_as_seen.get::<Bag>(), seen_by(&harness, bea)), (None, None));
    assert!(received_bytes(&mut harness, bea) + 100_000 < received_bytes(&mut harness, ada));
}

#[test]
fn only_changes_travel_also_to_another_space_and_all_of_it_after_a_crash() {
    let mut harness = with_bags();
    harness.join(Ticket::named("ada"), PERFECT);
    fill(&mut harness, 5000, "a sword");
    received_bytes(&mut harness, 0);
    fill(&mut harness, 5000, "a much longer sword");
    let to = TransferTo::Space { space: "b".into(), instance: None };
    harness.command("ada", Command::Transfer(unit_of(&harness, "ada"), to)).unwrap();
    harness.run(ms(500));
    assert!(received_bytes(&mut harness, 0) < 2000);
    assert_eq!(seen_by(&harness, 0).unwrap().items[2500], "a much longer sword");

    harness.crash(0.0);
    wait_until_playing(&mut harness, 1);
    assert_eq!(seen_by(&harness, 0), component(&harness, "ada"));
}

#[test]
fn a_client_without_the_types_calls_and_reads_by_name() {
    let mut harness = with_bags();
    harness.join(Ticket::named("ada"), PERFECT);
    let fields = |fields: &[(&str, Value)]| {
        Value::Fields(fields.iter().map(|(name, it)| (name.to_string(), it.clone())).collect())
    };
    let sword = Value::Text("a sword".into());
    harness.players[0]
        .client
        .call_value("Fill", &fields(&[("count", Value::Unsigned(1)), ("middle", sword.clone())]))
        .unwrap();
    harness.run(ms(300));
    assert_eq!(
        harness.players[0].client.own().unwrap().value("Bag"),
        Some(fields(&[("items", Value::List(vec![sword]))]))
    );
}

#[test]
fn a_bag_past_the_limit_is_named_and_its_owner_keeps_the_last_one() {
    let mut harness = with_bags();
    harness.join(Ticket::named("ada"), PERFECT);
    fill(&mut harness, 3, "a sword");
    harness.is_forgiving = true;
    fill(&mut harness, 20_000, "a sword");
    assert_eq!(seen_by(&harness, 0).unwrap().items.len(), 3);
    assert!(harness.server.faults().any(|fault| fault.contains("the private `Bag` of `ada` is not sent")));
}

#[test]
fn what_clients_fetch_does_not_depend_on_a_secret_table_or_on_tactics() {
    #[derive(Serialize, Deserialize)]
    struct Loot {
        item: String,
        experience: u64,
    }
    let reward = |In(Joined { unit, .. }), loot: Rows<Loot>, mut orders: Orders| {
        orders.give_experience(unit, loot[0].experience)
    };
    let app = App::default().secret_table::<Loot>("loot").on(reward);
    let compile = |experience: u64, leash_m: u32| -> Game {
        let folder = tempfile::tempdir().unwrap();
        let write = |file, text: String| std::fs::write(folder.path().join(file), text).unwrap();
        write("units.csv", "id,ai\nman,\nrat,vermin\n".into());
        write("ai.csv", format!("id,leash_m\nvermin,{leash_m}\n"));
        write("loot.csv", format!("item,experience\nmoonstone,{experience}\n"));
        app.game_in(folder.path()).unwrap()
    };
    let [(first, first_bytes), (second, second_bytes)] =
        [compile(5, 30), compile(6, 40)].map(|game| app.content(game.into()));
    assert!(first_bytes == second_bytes && !first_bytes.windows(9).any(|bytes| bytes == b"moonstone"));
    assert_ne!(first.version(), second.version());

    let mut harness = Harness::with_store(&app, compile(5, 30), 1);
    harness.join(Ticket::named("ada"), PERFECT);
    harness.reload(compile(6, 40));
    harness.run(ms(500));
    harness.crash(0.0);
    harness.join(Ticket::named("bea"), PERFECT);
    assert_eq!(["ada", "bea"].map(|name| component::<Progress>(&harness, name).unwrap().experience), [5, 6]);
}
