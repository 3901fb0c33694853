//! A skill's group as an outline: a sentence for each row, and beneath it whatever that row sets off.

use serde::Serialize;
use tickwright_data::{
    Action, AimKind, BuffId, BuffRow, EffectRow, Formula, GroupId, KindId, SkillId, SkillRow, Stat, Tables, Who,
};

use super::{
    amounts::{Amount, Amounts, Role, Roles},
    words::{self, metres, percent, rounded, seconds},
};
use crate::playtest::frame::title;

/// Groups that run each other several times over can come to millions of rows.
const LINES_MAX: usize = 24;
const UNIT_HIT: Role = Role::Other("the unit hit");

#[derive(Clone, PartialEq, Serialize)]
pub(in crate::playtest) struct TooltipLine {
    depth: usize,
    text: String,
    /// The formula behind its number.
    note: Option<String>,
}

pub(super) struct Outline<'a> {
    tables: &'a Tables,
    amounts: Amounts<'a>,
    lines: Vec<TooltipLine>,
    /// A buff's triggers are described only once, because they may apply the buff again.
    explained_buffs: Vec<BuffId>,
}

impl<'a> Outline<'a> {
    pub fn of(skill: &SkillRow, tables: &'a Tables, read_own: &'a dyn Fn(Stat) -> f64) -> Vec<TooltipLine> {
        let amounts = Amounts { tables, read_own };
        let mut outline = Self { tables, amounts, lines: Vec::new(), explained_buffs: Vec::new() };
        let target = if skill.aim == AimKind::Caster { Role::You } else { Role::Other("the target") };
        let roles = Roles { caster: Role::You, target };
        if skill.channel_ms > 0 {
            outline.add_section(&format!("every {}", seconds(skill.every_ms)), skill.group, roles, 0);
        } else if let Some(group) = skill.group {
            outline.add_group(group, roles, 0);
        }
        if outline.is_full() {
            outline.lines.truncate(LINES_MAX);
            outline.add(0, "and more".into(), None);
        }
        outline.lines
    }

    fn is_full(&self) -> bool {
        self.lines.len() > LINES_MAX
    }

    fn add(&mut self, depth: usize, mut text: String, note: Option<String>) {
        if let Some(initial) = text.get_mut(..1) {
            initial.make_ascii_uppercase();
        }
        self.lines.push(TooltipLine { depth, text, note });
    }

    fn add_section(&mut self, heading: &str, group: Option<GroupId>, roles: Roles, depth: usize) {
        if let Some(group) = group {
            self.add(depth, format!("{heading}:"), None);
            self.add_group(group, roles, depth + 1);
        }
    }

    fn add_group(&mut self, group: GroupId, roles: Roles, depth: usize) {
        for row in &self.tables.groups[group].rows {
            if !self.is_full() {
                self.add_row(row, roles, depth);
            }
        }
    }

    fn add_row(&mut self, row: &EffectRow, group_roles: Roles, depth: usize) {
        let target = match row.who {
            Who::Target => group_roles.target,
            Who::Caster => group_roles.caster,
            Who::Enemies | Who::Allies | Who::All => UNIT_HIT,
        };
        let roles = Roles { target, ..group_roles };
        let (mut text, note) = self.action(row, roles);
        if row.every_ms > 0 {
            text += &format!(", every {} for {}", seconds(row.every_ms), seconds(row.duration_ms));
        }
        if row.delay_ms > 0 {
            text = format!("after {}, {text}", seconds(row.delay_ms));
        }
        if let Some(chance) = &row.chance {
            text = format!("{}: {text}", self.amounts.chance(&chance.share, roles));
        }
        self.add(depth, text, note);

        match row.action {
            Action::Buff { buff } => {
                let bearer = if target == Role::You { target } else { Role::Other("the bearer") };
                self.add_triggers(buff, Roles { target: bearer, ..roles }, depth + 1);
            }
            Action::Summon { unit } => {
                let summon = Role::Other("the summon");
                for &buff in &self.tables.units[unit].buffs {
                    self.add_triggers(buff, Roles { caster: summon, target: summon }, depth + 1);
                }
            }
            _ => {}
        }
        let hit = if matches!(row.action, Action::Projectile { .. }) { UNIT_HIT } else { target };
        self.add_section("then", row.then, Roles { target: hit, ..roles }, depth);
        let otherwise = row.chance.as_ref().and_then(|chance| chance.otherwise);
        self.add_section("otherwise", otherwise, if row.area.is_some() { roles } else { group_roles }, depth);
    }

    /// `roles` has the buff's applier as caster, and its bearer as target.
    fn add_triggers(&mut self, buff: BuffId, roles: Roles, depth: usize) {
        if self.explained_buffs.contains(&buff) {
            return;
        }
        self.explained_buffs.push(buff);
        let row = &self.tables.buffs[buff];
        let against = |other| Roles { caster: roles.target, target: Role::Other(other) };
        self.add_section(&format!("every {}", seconds(row.every_ms)), row.on_tick, roles, depth);
        self.add_section("on casting", row.on_cast, roles, depth);
        self.add_section("on dealing damage", row.on_hit, against("the victim"), depth);
        self.add_section("on taking damage", row.on_hurt, against("the attacker"), depth);
        self.add_section("when it ends", row.on_end, roles, depth);
    }

    /// What a row does, and any note on its number.
    fn action(&self, row: &EffectRow, roles: Roles) -> (String, Option<String>) {
        let whom = whom(row, roles);
        let caster = roles.caster.name();
        let up_to =
            |distance_cm: Option<u32>| distance_cm.map(|cm| format!(" up to {}", metres(cm))).unwrap_or_default();
        let lasting = if row.duration_ms > 0 { format!(" for {}", seconds(row.duration_ms)) } else { String::new() };
        let mut note = None;
        let mut points = |formula: &Formula| {
            let Amount { text, note: source } = self.amounts.points(formula, roles);
            note = source;
            text
        };
        let text = match &row.action {
            Action::Damage { amount } => format!("deals {} damage to {whom}", points(amount)),
            Action::Heal { amount } => format!("heals {whom} by {}", points(amount)),
            Action::Buff { buff } => {
                let row = &self.tables.buffs[*buff];
                let shield = row.shield.as_ref().map(|shield| format!("absorbs {} damage", points(shield)));
                format!("applies {} to {whom}{}", self.buff_name(*buff), self.buff_summary(row, shield))
            }
            Action::Dispel { buff: Some(buff) } => format!("removes {} from {whom}", self.buff_name(*buff)),
            Action::Dispel { buff: None } => format!("removes enemies' timed buffs from {whom}"),
            Action::Interrupt => format!("interrupts {whom}"),
            Action::Projectile { speed_cm_per_s, distance_cm } => {
                let aim = match row.who {
                    _ if row.area.is_some() => format!(" at each of the {whom}"),
                    Who::Allies | Who::All => format!(" that can hit {whom}"),
                    Who::Target | Who::Caster | Who::Enemies => String::new(),
                };
                format!("fires a projectile{aim}{}, at {}/s", up_to(*distance_cm), metres(*speed_cm_per_s))
            }
            Action::Charge { distance_cm, .. } => format!("charges{} at {whom}", up_to(*distance_cm)),
            Action::Dash { distance_cm, .. } => format!("dashes{}", up_to(*distance_cm)),
            Action::Blink { distance_cm } => format!("teleports {caster}{}", up_to(*distance_cm)),
            Action::Knockback { distance_cm, .. } => format!("knocks {whom} back by {}", metres(*distance_cm)),
            Action::Pull { distance_cm, .. } => format!("pulls {whom}{} towards {caster}", up_to(*distance_cm)),
            Action::Wall { length_cm, .. } => format!("raises a wall {} long{lasting}", metres(*length_cm)),
            Action::Summon { unit } => format!("summons {}{lasting}", self.unit_name(*unit)),
            Action::Possess => format!("takes control of {whom}{lasting}"),
            Action::Mount => format!("mounts {whom}{lasting}"),
            Action::Custom { verb, amount, buff, unit, distance_cm } => {
                let columns = [
                    Some(verb.clone()),
                    amount.as_ref().map(|amount| self.amounts.number(amount, roles)),
                    buff.map(|buff| self.buff_name(buff).into()),
                    unit.map(|unit| self.unit_name(unit).into()),
                    distance_cm.map(metres),
                ];
                format!("{}, on {whom}", columns.into_iter().flatten().collect::<Vec<_>>().join(" "))
            }
        };
        (text, note)
    }

    /// How long a buff lasts and what holding it does, as in ` for 3 s: 50% speed`.
    fn buff_summary(&self, row: &BuffRow, shield: Option<String>) -> String {
        let attribute = |id| &self.tables.attributes[id].id;
        let mut traits: Vec<String> = words::controls(row.controls).chain(shield).collect();
        traits.extend((row.speed_permille != 1000).then(|| format!("{} speed", percent(row.speed_permille))));
        traits.extend(row.adds.iter().map(|&(id, added)| format!("{:+} {}", rounded(added), attribute(id))));
        traits.extend(row.times.iter().map(|&(id, factor)| format!("{} × {}", attribute(id), rounded(factor))));
        let swap =
            |&(from, to): &(SkillId, SkillId)| format!("{} becomes {}", self.skill_name(from), self.skill_name(to));
        traits.extend(row.swaps.iter().map(swap));
        traits.extend((row.stacks > 1).then(|| format!("up to {} stacks", row.stacks)));
        let lasting = row.duration_ms.map(|ms| format!(" for {}", seconds(ms))).unwrap_or_default();
        if traits.is_empty() { lasting } else { format!("{lasting}: {}", traits.join(", ")) }
    }

    fn buff_name(&self, buff: BuffId) -> &str {
        let row = &self.tables.buffs[buff];
        title(&row.id, &row.client)
    }

    fn skill_name(&self, skill: SkillId) -> &str {
        let row = &self.tables.skills[skill];
        title(&row.id, &row.client)
    }

    fn unit_name(&self, unit: KindId) -> &str {
        let row = &self.tables.units[unit];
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
    row.area.map_or(who.into(), |area| format!("{who} {}", words::area(area)))
}
