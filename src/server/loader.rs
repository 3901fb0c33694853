//! Making spaces and freeing them, which takes too long for the tick thread.

use std::{io, sync::Arc, thread};

use crossbeam_channel::{Receiver, Sender, unbounded};
use tickwright_data::Game;
use tickwright_sim::{Rules, Space, Tick};

use super::{Address, Terrains, Zone};

/// All that a new space is a function of.
pub(super) struct Plan {
    pub address: Address,
    pub game: Arc<Game>,
    pub seed: u64,
    pub tick: Tick,
}

enum Job {
    Build(Plan),
    Free(Box<Zone>),
}

/// Its queues are bounded by the limit on zones.
pub(super) struct Loader {
    builder: Builder,
    /// Without a thread, jobs are done on the spot, which keeps simulated time repeatable.
    jobs: Option<Sender<Job>>,
    built: Receiver<(Plan, Space)>,
}

#[derive(Clone)]
pub(super) struct Builder {
    rules: Rules,
    pub terrains: Terrains,
    built: Sender<(Plan, Space)>,
}

impl Loader {
    pub fn new(rules: Rules) -> Self {
        let (sender, built) = unbounded();
        Self { builder: Builder { rules, terrains: Terrains::default(), built: sender }, jobs: None, built }
    }

    pub fn start_thread(&mut self) -> io::Result<()> {
        let ((sender, jobs), builder) = (unbounded(), self.builder.clone());
        let serve = move || jobs.iter().for_each(|job| builder.run(job, jobs.is_empty()));
        thread::Builder::new().name("loader".into()).spawn(serve)?;
        self.jobs = Some(sender);
        Ok(())
    }

    pub fn builder(&self) -> &Builder {
        &self.builder
    }

    pub fn request(&self, plan: Plan) {
        self.run(Job::Build(plan));
    }

    pub fn free(&self, zone: Box<Zone>) {
        self.run(Job::Free(zone));
    }

    pub fn take_built(&self) -> Option<(Plan, Space)> {
        self.built.try_recv().ok()
    }

    fn run(&self, job: Job) {
        match &self.jobs {
            Some(jobs) => jobs.send(job).expect("the loader's thread has died"),
            None => self.builder.run(job, true),
        }
    }
}

impl Builder {
    pub fn build(&self, Plan { address, game, seed, tick }: &Plan) -> Space {
        let space_index = game.space_index(&address.space).expect("a plan is of a space of its game");
        Space::new(&self.rules, self.terrains.stage(game, space_index), *seed, *tick)
    }

    fn run(&self, job: Job, is_last: bool) {
        match job {
            Job::Build(plan) => {
                let space = self.build(&plan);
                // The server may have stopped meanwhile.
                drop(self.built.send((plan, space)));
            }
            Job::Free(zone) => {
                drop(zone);
                if is_last {
                    crate::memory::give_back();
                }
            }
        }
    }
}
