//! What happens in a scene, and when.

use anyhow::Result;
use glam::{IVec2, Vec2};
use tickwright_client::Target;
use tickwright_data::{Action, AimKind, Game, SkillId, Tables, WALL_LENGTH_CM_MAX, WALL_WIDTH_CM_RANGE};
use tickwright_sim::{Command, Loadout, Obstacle};
use toml::Spanned;

use super::{
    file::{ActionEntry, CheatEntry, GateEntry, SceneFile, Source},
    names,
    scene::Actor,
};

pub(super) enum Step {
    /// An action of the actor with this index.
    Actor(usize, ActorAction),
    Command(Command),
    Reload(Game),
}

pub(super) enum ActorAction {
    Walk(Vec2),
    Go(Vec2),
    Cast(SkillId, Aim),
    Release(SkillId),
    Cancel,
    LinkDown,
    LinkUp,
    Cheat(CheatEntry),
}

/// What a cast is aimed at. There are no units until the scene is played.
pub(super) enum Aim {
    /// An actor or a monster, by its name in the trace.
    Unit(String),
    /// A unit of a kind that can be summoned. It may be missing in some seeds.
    Summon(String),
    Fixed(Target),
}

/// The steps of actors and gates, each with its time.
pub(super) fn steps(source: Source, file: &SceneFile, actors: &[Actor], tables: &Tables) -> Result<Vec<(u32, Step)>> {
    let mut steps = Vec::new();
    for (index, actor) in file.actor.as_ref().iter().enumerate() {
        for entry in &actor.as_ref().actions {
            let ActionEntry { ms, walk, go, cancel, outage_ms, cheat, .. } = *entry.as_ref();
            source.require(walk.is_none() || go.is_none(), entry.span(), "give `walk` or `go`, not both")?;
            source.require(
                f64::from(ms.whole()) <= file.seconds.0 * 1000.0,
                entry.span(),
                "this is after the scene has ended",
            )?;
            let release =
                entry.as_ref().release.as_ref().map(|it| source.find(&tables.skills, "skills", it)).transpose()?;
            let actions = [
                walk.map(|direction| ActorAction::Walk(direction.0)),
                go.map(|point| ActorAction::Go(point.0)),
                cancel.then_some(ActorAction::Cancel),
                cast(source, entry, &actors[index], actors, tables)?,
                release.map(ActorAction::Release),
                cheat.map(ActorAction::Cheat),
                outage_ms.map(|_| ActorAction::LinkDown),
            ];
            let hint = "nothing to do: give `walk`, `go`, `cast`, `release`, `cancel`, `outage_ms` or `cheat`";
            source.require(actions.iter().any(Option::is_some), entry.span(), hint)?;
            steps.extend(actions.into_iter().flatten().map(|action| (ms.whole(), Step::Actor(index, action))));
            steps
                .extend(outage_ms.map(|length| (ms.whole() + length.whole(), Step::Actor(index, ActorAction::LinkUp))));
        }
    }
    for gate in file.gate.iter().map(Spanned::get_ref) {
        let raise = close_gate(source, gate)?;
        let Some(name) = &gate.name else {
            steps.push((gate.close_ms.whole(), Step::Command(raise)));
            continue;
        };
        // A gate with a name is one of the map's, so that effects can open it too.
        let set = |ms, is_open| (ms, Step::Command(Command::Gate { name: name.clone(), is_open }));
        steps.push(set(gate.close_ms.whole(), false));
        steps.extend(gate.open_ms.as_ref().map(|ms| set(ms.as_ref().whole(), true)));
    }
    Ok(steps)
}

fn cast(
    source: Source,
    entry: &Spanned<ActionEntry>,
    caster: &Actor,
    actors: &[Actor],
    tables: &Tables,
) -> Result<Option<ActorAction>> {
    let ActionEntry { cast, target, point, direction, .. } = entry.as_ref();
    let aims = [
        target.as_ref().map(|name| aim_at_unit(source, name, actors, tables)).transpose()?,
        point.map(|point| Aim::Fixed(Target::Point(point.0))),
        direction.map(|direction| Aim::Fixed(Target::Direction(direction.0))),
    ];
    let is_clear = aims.iter().flatten().count() <= usize::from(cast.is_some());
    source.require(is_clear, entry.span(), "one of `target`, `point` and `direction` may be given, with `cast`")?;
    let Some(name) = cast else { return Ok(None) };

    let skill = source.find(&tables.skills, "skills", name)?;
    let is_known = Loadout::skills_of(Some(&caster.ticket.loadout), &caster.row).contains(&skill);
    let lack = format!("`{}` does not have `{name}`; list it in the actor's `skills`", caster.ticket.name);
    source.require(is_known, name.span(), lack)?;
    let has_aim = tables.skills[skill].aim != AimKind::Enemy || target.is_some();
    source.require(has_aim, name.span(), format!("`{name}` needs a `target`"))?;
    Ok(Some(ActorAction::Cast(skill, aims.into_iter().flatten().next().unwrap_or(Aim::Fixed(Target::Own)))))
}

fn aim_at_unit(source: Source, name: &Spanned<String>, actors: &[Actor], tables: &Tables) -> Result<Aim> {
    let text = name.as_ref();
    if actors.iter().any(|actor| actor.ticket.name == *text) {
        return Ok(Aim::Unit(text.clone()));
    }
    let Some(row) = names::row_of(text) else {
        let hint = tables.units.find(text).map(|_| format!("; the first monster of that kind is `{text}#1`"));
        return Err(source.problem(name.span(), format!("the scene has no actor `{name}`{}", hint.unwrap_or_default())));
    };
    let unit = source.find(&tables.units, "units", &Spanned::new(name.span(), row.into()))?;
    let mut rows = tables.groups.iter().flat_map(|(_, group)| &group.rows);
    let is_summoned = rows.any(|row| row.action == Action::Summon { unit });
    Ok(if is_summoned { Aim::Summon(text.clone()) } else { Aim::Unit(text.clone()) })
}

/// A barrier has round ends. They lie beyond the gate's rectangle, so that all of that is solid.
fn close_gate(source: Source, GateEntry { at, size, close_ms, open_ms, .. }: &GateEntry) -> Result<Command> {
    let size_cm = size.as_ref().cm();
    let width_cm = size_cm.min_element();
    let length_cm = size_cm.max_element().unsigned_abs();
    let fits = u32::try_from(width_cm).is_ok_and(|cm| WALL_WIDTH_CM_RANGE.contains(&cm));
    let [thinnest_m, thickest_m, longest_m] =
        [*WALL_WIDTH_CM_RANGE.start(), *WALL_WIDTH_CM_RANGE.end(), WALL_LENGTH_CM_MAX].map(|cm| f64::from(cm) / 100.0);
    let bounds = format!("a gate is {thinnest_m} to {thickest_m} m thick, and up to {longest_m} m long");
    source.require(fits && length_cm <= WALL_LENGTH_CM_MAX, size.span(), bounds)?;

    let life_ms = open_ms.as_ref().map(|open_ms| {
        let life_ms = open_ms.as_ref().whole().checked_sub(close_ms.whole());
        life_ms.ok_or_else(|| source.problem(open_ms.span(), "`open_ms` is before `close_ms`"))
    });
    let radius_cm = width_cm / 2;
    let inset_cm = radius_cm * if size_cm.x > size_cm.y { IVec2::Y } else { IVec2::X };
    let obstacle = Obstacle { from_cm: at.cm() + inset_cm, to_cm: at.cm() + size_cm - inset_cm, radius_cm };
    Ok(Command::Raise { obstacle, life_ms: life_ms.transpose()? })
}
