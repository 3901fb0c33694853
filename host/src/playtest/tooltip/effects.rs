//! A skill's group as an outline: a sentence for each row, and beneath it whatever that row sets off.

use serde::Serialize;
use tickwright_data::{Action, AimKind, BuffId, EffectRow, GroupId, SkillRow, Stat, Tables, Who};

use super::{
    amounts::{Amounts, Role, Roles},
    sentences::Sentences,
    words::seconds,
};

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
    /// The groups that are being described, outermost first. A chain leads back to one of them.
    open_groups: Vec<GroupId>,
}

impl<'a> Outline<'a> {
    pub fn of(skill: &SkillRow, tables: &'a Tables, read_own: &'a dyn Fn(Stat) -> f64) -> Vec<TooltipLine> {
        let amounts = Amounts { tables, read_own };
        let mut outline =
            Self { tables, amounts, lines: Vec::new(), explained_buffs: Vec::new(), open_groups: Vec::new() };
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
        if self.open_groups.contains(&group) {
            return self.add(depth, "the same again".into(), None);
        }
        self.open_groups.push(group);
        for row in &self.tables.groups[group].rows {
            if !self.is_full() {
                self.add_row(row, roles, depth);
            }
        }
        self.open_groups.pop();
    }

    fn add_row(&mut self, row: &EffectRow, group_roles: Roles, depth: usize) {
        let target = match row.who {
            Who::Target => group_roles.target,
            Who::Caster => group_roles.caster,
            Who::Enemies | Who::Allies | Who::All => UNIT_HIT,
        };
        let roles = Roles { target, ..group_roles };
        let (mut text, note) = Sentences(&self.amounts).action(row, roles);
        if row.every_ms > 0 {
            text += &format!(", every {}{}", seconds(row.every_ms), Sentences(&self.amounts).lasting(row));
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
                let against = |other| Roles { caster: summon, target: Role::Other(other) };
                let row = &self.tables.units[unit];
                for &buff in &row.buffs {
                    self.add_triggers(buff, against("the summon"), depth + 1);
                }
                self.add_section("when it appears", row.on_spawn, against("the summon"), depth + 1);
                self.add_section("when it is touched", row.on_touch, against("that unit"), depth + 1);
                self.add_section("when it is used", row.on_use, against("that unit"), depth + 1);
                self.add_section("when it dies", row.on_death, against("its killer"), depth + 1);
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
        self.add_section("when it starts", row.on_start, roles, depth);
        self.add_section(&format!("every {}", seconds(row.every_ms)), row.on_tick, roles, depth);
        self.add_section("on casting", row.on_cast, roles, depth);
        self.add_section("on dealing damage", row.on_hit, against("the victim"), depth);
        self.add_section("on taking damage", row.on_hurt, against("the attacker"), depth);
        self.add_section("on a kill", row.on_kill, against("the victim"), depth);
        self.add_section("on dying", row.on_death, roles, depth);
        self.add_section("when it ends", row.on_end, roles, depth);
    }
}
