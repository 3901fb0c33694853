//! What one row of `effects` does, as a sentence.

use tickwright_data::{Action, BuffId, BuffRow, EffectRow, EndsOn, Formula, KindId, ProjectileShape, SkillId, Who};

use super::{
    amounts::{Amount, Amounts, Roles},
    words::{self, metres, percent, rounded, seconds},
};
use crate::playtest::names::title;

pub(super) struct Sentences<'a>(pub &'a Amounts<'a>);

impl Sentences<'_> {
    /// What a row does, and any note on its number.
    pub fn action(&self, row: &EffectRow, roles: Roles) -> (String, Option<String>) {
        let whom = whom(row, roles);
        let caster = roles.caster.name();
        let up_to =
            |distance_cm: Option<u32>| distance_cm.map(|cm| format!(" up to {}", metres(cm))).unwrap_or_default();
        let lasting = self.lasting(row);
        let tags: String = row.tags.names.iter().map(|tag| format!("{tag} ")).collect();
        let mut note = None;
        let mut points = |formula: &Formula| {
            let Amount { text, note: source } = self.0.points(formula, roles);
            note = source;
            text
        };
        let text = match &row.action {
            Action::Damage { amount } => format!("deals {} {tags}damage to {whom}", points(amount)),
            Action::Heal { amount } => format!("heals {whom} by {}", points(amount)),
            Action::Buff { buff } => {
                let row = &self.0.tables.buffs[*buff];
                let shield = row.shield.as_ref().map(|shield| format!("absorbs {} damage", points(shield)));
                format!("applies {} to {whom}{}", self.buff_name(*buff), self.buff_summary(row, shield))
            }
            Action::Dispel { buff: Some(buff) } => format!("removes {} from {whom}", self.buff_name(*buff)),
            Action::Dispel { buff: None } if !tags.is_empty() => format!("removes {tags}buffs from {whom}"),
            Action::Dispel { buff: None } => format!("removes enemies' timed buffs from {whom}"),
            Action::Interrupt => format!("interrupts {whom}"),
            Action::Projectile { speed_cm_per_s, distance_cm } => {
                let aim = match row.who {
                    _ if row.area.is_some() => format!(" at each of the {whom}"),
                    Who::Allies | Who::All => format!(" that can hit {whom}"),
                    Who::Target | Who::Caster | Who::Enemies => String::new(),
                };
                let what = if row.count > 1 { format!("{} projectiles", row.count) } else { "a projectile".into() };
                format!(
                    "fires {what}{aim}{}, at {}/s{}",
                    up_to(*distance_cm),
                    metres(*speed_cm_per_s),
                    shape(row.shape)
                )
            }
            Action::Charge { distance_cm, .. } => format!("charges{} at {whom}", up_to(*distance_cm)),
            Action::Dash { distance_cm, .. } => format!("dashes{}", up_to(*distance_cm)),
            Action::Blink { distance_cm } => format!("teleports {caster}{}", up_to(*distance_cm)),
            Action::Knockback { distance_cm, .. } => format!("knocks {whom} back by {}", metres(*distance_cm)),
            Action::Pull { distance_cm, .. } => format!("pulls {whom}{} towards {caster}", up_to(*distance_cm)),
            Action::Wall { length_cm, .. } => format!("raises a wall {} long{lasting}", metres(*length_cm)),
            Action::Summon { unit } if row.count > 1 => {
                format!("summons {} × {}{lasting}", row.count, self.unit_name(*unit))
            }
            Action::Summon { unit } => format!("summons {}{lasting}", self.unit_name(*unit)),
            Action::Possess => format!("takes control of {whom}{lasting}"),
            Action::Mount => format!("mounts {whom}{lasting}"),
            Action::Mana { amount, resource } => {
                format!("gives {whom} {} {}", points(amount), words::resource(*resource, self.0.tables))
            }
            Action::DrainMana { amount, resource } => {
                format!("takes {} {} from {whom}", points(amount), words::resource(*resource, self.0.tables))
            }
            Action::Cooldown { skill, amount } => {
                let what = skill.map_or("all other skills", |skill| self.skill_name(skill));
                match amount {
                    Some(amount) => format!("takes {} ms off the cooldown of {what}, for {whom}", points(amount)),
                    None => format!("ends the cooldown of {what}, for {whom}"),
                }
            }
            Action::Threat { amount } => format!("changes threat on {whom} by {}", self.0.number(amount, roles)),
            Action::Taunt { .. } => format!("taunts {whom}{lasting}"),
            Action::Revive { amount: Some(amount) } => format!("revives {whom} with {} health", points(amount)),
            Action::Revive { amount: None } => format!("revives {whom}"),
            Action::Teleport { unit: Some(unit) } => format!("teleports {whom} to {}", self.unit_name(*unit)),
            Action::Teleport { unit: None } if roles.target == roles.caster => format!("teleports {whom} to the place"),
            Action::Teleport { unit: None } => format!("teleports {whom} to {caster}"),
            Action::Kill => format!("kills {whom}"),
            Action::Screen { length_cm, .. } => {
                format!("stops enemies' projectiles along {}{lasting}", metres(*length_cm))
            }
            Action::Consume => format!("uses up the corpse of {whom}"),
            Action::Run => format!("picks {whom}"),
            Action::Use => format!("uses {whom}"),
            Action::Open { gate } => format!("opens the gate {gate}"),
            Action::Close { gate } => format!("closes the gate {gate}"),
            Action::Custom { verb, amount, buff, unit, distance_cm } => {
                let columns = [
                    Some(verb.clone()),
                    amount.as_ref().map(|amount| self.0.number(amount, roles)),
                    buff.map(|buff| self.buff_name(buff).into()),
                    unit.map(|unit| self.unit_name(unit).into()),
                    distance_cm.map(metres),
                ];
                format!("{}, on {whom}", columns.into_iter().flatten().collect::<Vec<_>>().join(" "))
            }
        };
        (text, note)
    }

    /// A row's duration, as in ` for 3 s`.
    pub fn lasting(&self, row: &EffectRow) -> String {
        self.duration(Some(row.duration_ms).filter(|&ms| ms > 0), row.duration_formula.as_ref())
    }

    fn duration(&self, ms: Option<u32>, formula: Option<&Formula>) -> String {
        match formula {
            Some(formula) => format!(" for ({}) ms", formula.text(self.0.tables)),
            None => ms.map(|ms| format!(" for {}", seconds(ms))).unwrap_or_default(),
        }
    }

    /// How long a buff lasts and what holding it does, as in ` for 3 s: 50% speed`.
    fn buff_summary(&self, row: &BuffRow, shield: Option<String>) -> String {
        let attribute = |id| &self.0.tables.attributes[id].id;
        let mut traits: Vec<String> = words::controls(row.controls).chain(shield).collect();
        traits.extend((row.speed_permille != 1000).then(|| format!("{} speed", percent(row.speed_permille))));
        traits.extend(row.adds.iter().map(|&(id, added)| format!("{:+} {}", rounded(added), attribute(id))));
        traits.extend(row.times.iter().map(|&(id, factor)| format!("{} × {}", attribute(id), rounded(factor))));
        let swap =
            |&(from, to): &(SkillId, SkillId)| format!("{} becomes {}", self.skill_name(from), self.skill_name(to));
        traits.extend(row.swaps.iter().map(swap));
        traits.extend(row.ends_on.iter().map(|event| match event {
            EndsOn::Cast => "ends on casting".into(),
            EndsOn::Hit => "ends on dealing damage".into(),
            EndsOn::Hurt => "ends on taking damage".into(),
        }));
        traits.extend((row.stacks > 1).then(|| format!("up to {} stacks", row.stacks)));
        let lasting = self.duration(row.duration_ms, row.duration_formula.as_ref());
        if traits.is_empty() { lasting } else { format!("{lasting}: {}", traits.join(", ")) }
    }

    fn buff_name(&self, buff: BuffId) -> &str {
        let row = &self.0.tables.buffs[buff];
        title(&row.id, &row.client)
    }

    fn skill_name(&self, skill: SkillId) -> &str {
        let row = &self.0.tables.skills[skill];
        title(&row.id, &row.client)
    }

    fn unit_name(&self, unit: KindId) -> &str {
        let row = &self.0.tables.units[unit];
        title(&row.id, &row.client)
    }
}

/// Describes the units that a row affects. `roles` has the row's own target.
fn whom(row: &EffectRow, roles: Roles) -> String {
    let who = match row.who {
        Who::Target | Who::Caster => roles.target.name(),
        Who::Enemies => "enemies",
        Who::Allies => "allies",
        Who::All => "units of any team",
    };
    let limit = row.max_targets.map(|count| format!("up to {count} of the ")).unwrap_or_default();
    let once = if row.is_once { ", unless hit already" } else { "" };
    row.area.map_or(who.into(), |area| format!("{limit}{who} {}", words::area(area))) + once
}

fn shape(ProjectileShape { pierce, spread_degrees, width_cm, returns }: ProjectileShape) -> String {
    let parts = [
        (spread_degrees > 0).then(|| format!(", over {spread_degrees}°")),
        width_cm.map(|cm| format!(", {} wide", metres(cm.into()))),
        (pierce > 0).then(|| format!(", through up to {pierce} units")),
        returns.then(|| ", and back".into()),
    ];
    parts.into_iter().flatten().collect()
}
