//! A game's own types, with a field of most shapes. A deposit is kept in a satchel, and answered with a receipt.
//! Gems are mined by a call, and kept in private data.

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

#[derive(Component, Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
struct Vault {
    gems: Vec<String>,
}
packed!(Vault { gems });

struct Mine {
    count: u32,
}
packed!(Mine { count });

impl Callable for Mine {
    type Answer = u32;
}

fn mine(In(call): In<Call<Mine>>, mut orders: Orders) -> Result<u32, String> {
    let count = call.request.count;
    if count == 0 {
        return Err("mine at least one gem".into());
    }
    orders.insert(call.from, Vault { gems: (0..count).map(|number| format!("gem {number}")).collect() });
    Ok(count)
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
        .private::<Vault>()
        .call(mine)
        .table::<Bridge>("bridges")
}
