//! The engine's own state in a world, in two resources.
//!
//! In bevy_ecs each resource takes about 6 KB and several cache lines to find. With one for each module, that was most
//! of what a small world cost. A module still owns its part, and reaches it by type, as it would a resource.

use bevy_ecs::{component::Mutable, prelude::*, world::DeferredWorld};

use crate::{
    actor::{Movers, StepEvents},
    combat::{Departed, Dying, PendingHeals, Scheduler},
    commits::UnansweredCommits,
    control::HasHadSteering,
    gates::Gates,
    mind::{Camps, HasHadMinds, RouteBudget, Unfilled},
    movement::{Barriers, Bodies, SearchBudget},
    portals::PortalDetector,
    rules::InForce,
    scripting::{Failures, Unhandled},
    sleep::SleepIndex,
    unit::UnitsEver,
};

/// A field of one of the two resources.
pub(crate) trait Part: 'static {
    type Holder: Resource<Mutability = Mutable>;

    fn of(holder: &Self::Holder) -> &Self;
    fn of_mut(holder: &mut Self::Holder) -> &mut Self;
}

macro_rules! holder {
    ($(#[$doc:meta])* struct $holder:ident { $($field:ident: $type:ty,)+ }) => {
        $(#[$doc])*
        #[derive(Resource, FromWorld)]
        pub(crate) struct $holder {
            $(pub $field: $type,)+
        }

        $(impl Part for $type {
            type Holder = $holder;

            fn of(holder: &$holder) -> &Self {
                &holder.$field
            }

            fn of_mut(holder: &mut $holder) -> &mut Self {
                &mut holder.$field
            }
        })+
    };
}

holder! {
    /// What every world has, the realm too.
    struct WorldState {
        rules: InForce,
        unhandled: Unhandled,
        failures: Failures,
        commits: UnansweredCommits,
    }
}

holder! {
    /// What a world with a map has.
    struct MapState {
        movers: Movers,
        step_events: StepEvents,
        bodies: Bodies,
        barriers: Barriers,
        search_budget: SearchBudget,
        has_had_steering: HasHadSteering,
        scheduler: Scheduler,
        pending_heals: PendingHeals,
        dying: Dying,
        departed: Departed,
        has_had_minds: HasHadMinds,
        route_budget: RouteBudget,
        camps: Camps,
        unfilled: Unfilled,
        sleep_index: SleepIndex,
        gates: Gates,
        portal_detector: PortalDetector,
        units_ever: UnitsEver,
    }
}

/// Finds the parts of a world's state.
pub(crate) trait Parts {
    fn part<T: Part>(&self) -> &T;
    fn part_mut<T: Part>(&mut self) -> &mut T;
}

macro_rules! with_parts {
    ($($world:ty),+) => {$(
        impl Parts for $world {
            #[inline]
            fn part<T: Part>(&self) -> &T {
                T::of(self.resource())
            }

            #[inline]
            fn part_mut<T: Part>(&mut self) -> &mut T {
                T::of_mut(self.resource_mut::<T::Holder>().into_inner())
            }
        }
    )+};
}

with_parts!(World, DeferredWorld<'_>);
