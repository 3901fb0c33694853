//! Making spaces and freeing them, which takes too long for the tick thread.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
};

use crossbeam_channel::{Receiver, Sender, unbounded};
use tickwright_data::{Game, catch_panic};
use tickwright_sim::{Instance, Json, Rules, Space, Tick, Untimed};

use super::terrains::Terrains;
use crate::address::Address;

/// All that a new space is a function of.
pub(super) struct Plan {
    pub address: Address,
    pub parameters: Option<Json>,
    pub game: Arc<Game>,
    pub seed: u64,
    pub tick: Tick,
}

/// A new space, or the message of the panic that making it ended in.
pub(super) type Built = Result<Space, String>;

enum Job {
    Build(Plan),
    Free(Box<dyn Send>),
}

/// Its queues are bounded by the limit on zones.
pub(super) struct Loader {
    builder: Builder,
    /// Without a thread, jobs are done on the spot, which keeps simulated time repeatable.
    jobs: Option<Sender<Job>>,
    built: Receiver<(Plan, Built)>,
}

#[derive(Clone)]
pub(super) struct Builder {
    pub rules: Rules,
    pub terrains: Terrains,
    /// The last tick that the server ran.
    present: Arc<AtomicU64>,
    built: Sender<(Plan, Built)>,
}

impl Loader {
    pub fn new(rules: Rules) -> Self {
        let (sender, built) = unbounded();
        Self {
            builder: Builder { rules, terrains: Terrains::default(), present: Arc::default(), built: sender },
            jobs: None,
            built,
        }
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

    pub fn free(&self, garbage: Box<dyn Send>) {
        self.run(Job::Free(garbage));
    }

    /// `tick` is the server's last. Spaces that are still being built will be run up to it.
    pub fn take_built(&self, tick: Tick) -> Option<(Plan, Built)> {
        self.builder.present.store(tick, Relaxed);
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
    pub fn build(&self, Plan { address, parameters, game, seed, tick }: &Plan) -> Space {
        let space_index = game.space_index(&address.space).expect("a plan is of a space of its game");
        let mut space = Space::new(&self.rules, self.terrains.stage(game, space_index), *seed, *tick);
        space.set_instance(Instance::new(address.instance.clone(), parameters.clone()));
        space
    }

    fn run(&self, job: Job, is_last: bool) {
        match job {
            Job::Build(plan) => {
                let space = catch_panic(|| {
                    let mut space = self.build(&plan);
                    // The second pass makes up the ticks that went by during the first.
                    (0..2).for_each(|_| catch_up(&mut space, self.present.load(Relaxed)));
                    space
                });
                // The server may have stopped meanwhile.
                drop(self.built.send((plan, space)));
            }
            Job::Free(garbage) => {
                if let Err(panic) = catch_panic(|| drop(garbage)) {
                    tracing::error!(panic, "a space or a game cannot be freed");
                }
                if is_last {
                    self.terrains.forget_unused();
                    crate::memory::give_back();
                }
            }
        }
    }
}

/// All spaces keep one time, so that a client's clock holds across them.
pub(super) fn catch_up(space: &mut Space, tick: Tick) {
    while space.clock().tick < tick {
        if !space.skip_tick_if_idle() {
            space.tick(&mut Untimed, |_, _| {});
        }
    }
}
