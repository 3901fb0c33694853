//! The wire forms of the world's own components and events, declared as a game would declare its own.

use tickwright_sim::{Arrived, Body, Facing, Gait, Goal, Health, Kind, Mana, MaxHealth, MaxMana, Name, Speed, Team};

use crate::packed;

packed!(Gait(heading));
packed!(Facing(turn_256ths));
packed!(Health(points));
packed!(Goal(at_cm));
packed!(Speed { cm_per_s });
packed!(Body { radius_cm });
packed!(Kind(row));
packed!(Name(text));
packed!(Team(name));
packed!(MaxHealth(points));
packed!(Mana(points));
packed!(MaxMana(points));
packed!(Arrived(unit));
