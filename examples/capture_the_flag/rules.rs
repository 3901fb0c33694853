//! Touch the other side's flag to take it, and bring it to your own while that is at home. Dying drops it.

use tickwright::prelude::*;

pub fn app() -> App {
    App::default()
        .folder(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/capture_the_flag/game"))
        .table::<TeamRow>("teams")
        .table::<ModeRow>("modes")
        .replicate_resource::<Match>()
        .replicate::<Flag>(Audience::Everyone)
        .replicate::<Ping>(Audience::Team)
        .replicate::<Career>(Audience::Owner)
        .saved::<Career>("career")
        .event::<Announcement>()
        .message(ping)
        .effect("disarm", disarm)
        .timer(blow_whistle)
        .on(kick_off)
        .on(pick_side)
        .on(drop_on_death)
        .on(drop_on_leaving)
        .system(Phase::Resolve, touch_flags)
}

#[derive(Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
struct TeamRow {
    id: String,
    /// A mark of the map.
    base: String,
    flag: UnitName,
    /// What the carrier of this team's flag holds.
    burden: BuffName,
}

/// The first row is played.
#[derive(Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
struct ModeRow {
    id: String,
    captures_to_win: u32,
    round_ms: u32,
    break_ms: u32,
    reach_m: f32,
}

#[derive(Resource, Default, Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
pub struct Match {
    pub round: u32,
    pub is_on: bool,
    /// Of the round, or of the break after it.
    pub ends_at: Tick,
    pub standings: Vec<Standing>,
}
packed!(Match { round, is_on, ends_at, standings });

#[derive(Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
pub struct Standing {
    pub team: String,
    pub captures: u32,
    /// The enemy who has this team's flag.
    pub carrier: Option<UnitId>,
}
packed!(Standing { team, captures, carrier });

/// Marks the unit that stands for a flag while nobody carries it.
#[derive(Component, Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
pub struct Flag {
    pub team: String,
    pub is_home: bool,
}
packed!(Flag { team, is_home });

/// A place that a player points out to their team.
#[derive(Component, Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
pub struct Ping(pub IVec2);
packed!(Ping(at_cm));

#[derive(Component, Default, Serialize, Deserialize)]
#[serde(crate = "tickwright::serde", default)]
pub struct Career {
    pub captures: u32,
}
packed!(Career { captures });

pub struct Announcement(pub String);
packed!(Announcement(text));

#[derive(Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
struct Whistle;

/// What every rule needs.
#[derive(SystemParam)]
struct Referee<'w, 's> {
    state: ResMut<'w, Match>,
    teams: Rows<'w, TeamRow>,
    modes: Rows<'w, ModeRow>,
    stage: Res<'w, Stage>,
    whistles: Timers<'w, Whistle>,
    herald: Herald<'w, Announcement>,
    orders: Orders<'w, 's>,
}

impl Referee<'_, '_> {
    /// Stands a team's flag at a place, or else at its base.
    fn plant(&mut self, team: &str, at_cm: Option<IVec2>) {
        let Some(row) = self.teams.find(team) else { return };
        let Some(place_cm) = at_cm.or(self.stage.mark_cm(&row.base)) else { return };
        self.orders.spawn(NewUnit::at(&row.flag, place_cm), Flag { team: team.into(), is_home: at_cm.is_none() });
    }

    /// Takes any flag from a unit, and plants it. Says whether there was one.
    fn relieve(&mut self, unit: UnitId, at_cm: Option<IVec2>) -> bool {
        let Some(standing) = self.state.standings.iter_mut().find(|it| it.carrier == Some(unit)) else { return false };
        standing.carrier = None;
        let team = standing.team.clone();
        self.teams.find(&team).inspect(|row| self.orders.dispel(unit, &row.burden));
        self.plant(&team, at_cm);
        true
    }

    fn end_round(&mut self) {
        let best = self.state.standings.iter().map(|it| it.captures).max();
        let text = match Vec::from_iter(self.state.standings.iter().filter(|it| Some(it.captures) == best))[..] {
            [winner] => format!("{} wins round {}", winner.team, self.state.round),
            _ => format!("round {} is a draw", self.state.round),
        };
        self.herald.tell(Reach::Everyone, Announcement(text));
        self.whistles.cancel(|_| true);
        (self.state.is_on, self.state.ends_at) = (false, self.whistles.start(self.modes[0].break_ms, Whistle));
    }
}

fn kick_off(_: In<Opened>, mut whistles: Timers<Whistle>) {
    whistles.start(0, Whistle);
}

fn blow_whistle(_: In<Whistle>, mut referee: Referee, flags: Units<&Flag>, players: Units<&Career>) {
    if referee.state.is_on {
        return referee.end_round();
    }
    flags.iter().for_each(|(flag, _)| referee.orders.despawn(flag));
    for (player, _) in players.iter() {
        referee.teams.iter().for_each(|team| referee.orders.dispel(player, &team.burden));
        referee.orders.send_to_start(player);
    }
    let teams = Vec::from_iter(referee.teams.iter().map(|team| team.id.clone()));
    teams.iter().for_each(|team| referee.plant(team, None));
    let standings = teams.into_iter().map(|team| Standing { team, captures: 0, carrier: None }).collect();
    let ends_at = referee.whistles.start(referee.modes[0].round_ms, Whistle);
    *referee.state = Match { round: referee.state.round + 1, is_on: true, ends_at, standings };
}

/// Whoever's token names none of the teams joins the smallest.
fn pick_side(In(Joined { unit, .. }): In<Joined>, mut referee: Referee, teams: Units<&Team>, careers: Units<&Career>) {
    let size = |row: &&TeamRow| teams.iter().filter(|(_, team)| team.0 == row.id).count();
    let named = teams.get(unit).and_then(|team| referee.teams.find(&team.0));
    named.or_else(|| referee.teams.iter().min_by_key(size)).inspect(|team| referee.orders.enlist(unit, &team.id));
    referee.orders.send_to_start(unit);
    if careers.get(unit).is_none() {
        referee.orders.insert(unit, Career::default());
    }
}

fn touch_flags(
    mut referee: Referee,
    flags: Units<(&Flag, &Position)>,
    players: Units<(&Team, &Health), With<Career>>,
    mut careers: Units<&mut Career, With<Team>>,
) {
    let (reach_cm, captures_to_win) = ((referee.modes[0].reach_m * 100.0) as u32, referee.modes[0].captures_to_win);
    for (flag, (Flag { team, is_home }, position)) in flags.iter() {
        for (player, (Team(side), _)) in players.near(position.cm(), reach_cm).filter(|(_, (_, health))| health.0 > 0) {
            let place = referee.state.standings.iter().position(|it| it.team == *team);
            let Some(place) = place.filter(|_| referee.state.is_on) else { break };
            if side != team && referee.state.standings.iter().all(|it| it.carrier != Some(player)) {
                referee.state.standings[place].carrier = Some(player);
                referee.teams.find(team).inspect(|row| referee.orders.buff(player, &row.burden));
                referee.orders.despawn(flag);
                break;
            } else if side == team && !is_home {
                referee.orders.despawn(flag);
                referee.plant(team, None);
                break;
            } else if side == team && referee.relieve(player, None) {
                referee.state.standings[place].captures += 1;
                careers.get_mut(player).into_iter().for_each(|mut career| career.captures += 1);
                referee.orders.save(player);
                referee.herald.tell(Reach::Everyone, Announcement(format!("{team} scores")));
                if referee.state.standings[place].captures >= captures_to_win {
                    referee.end_round();
                }
            }
        }
    }
}

fn drop_on_death(In(Died { unit, .. }): In<Died>, mut referee: Referee, places: Units<&Position>) {
    referee.relieve(unit, places.get(unit).map(|position| position.cm()));
}

fn drop_on_leaving(In(Left { unit, at_cm, .. }): In<Left>, mut referee: Referee) {
    referee.relieve(unit, Some(at_cm));
}

/// Sends the flag that its target is carrying home.
fn disarm(In(Performed { target, .. }): In<Performed>, mut referee: Referee) {
    target.map(|target| referee.relieve(target, None));
}

fn ping(In(Sent { from, message }): In<Sent<Ping>>, mut orders: Orders) {
    orders.insert(from, message);
}
