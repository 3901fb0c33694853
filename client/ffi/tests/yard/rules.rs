//! A game's own types, with a field of most shapes. A deposit is kept in a satchel, and answered with a receipt.

use tickwright::prelude::*;

#[derive(Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
struct Charm {
    luck: f32,
    is_cursed: bool,
}
packed!(Charm { luck, is_cursed });

struct Deposit {
    coins: i32,
    motto: String,
    keys: Vec<u64>,
    charm: Option<Charm>,
}
packed!(Deposit { coins, motto, keys, charm });

#[derive(Component, Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
struct Satchel {
    coins: i32,
    motto: String,
    keys: Vec<u64>,
    charm: Option<Charm>,
}
packed!(Satchel { coins, motto, keys, charm });

struct Receipt {
    unit: UnitId,
    coins: i32,
}
packed!(Receipt { unit, coins });

#[derive(Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
struct Bridge {
    id: String,
    toll: u32,
}

fn take_deposit(In(Sent { from, message }): In<Sent<Deposit>>, mut orders: Orders, mut herald: Herald<Receipt>) {
    let Deposit { coins, motto, keys, charm } = message;
    orders.insert(from, Satchel { coins, motto, keys, charm });
    herald.tell(Reach::Owner(from), Receipt { unit: from, coins });
}

pub fn app() -> App {
    App::default()
        .replicate::<Satchel>(Audience::Everyone)
        .event::<Receipt>()
        .message(take_deposit)
        .table::<Bridge>("bridges")
}
