//! The simulation's hooks in a server. They are compiled into tests only.

use parking_lot::Mutex;
use stepwell_kernel::{Budget, Command, Occasion, RootId, UserId};

use super::fixture::random::Crash;
use crate::store::Root;
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct Levers(Mutex<Run>);

/// What is to happen in one step of a story, and what did.
#[derive(Default)]
pub(super) struct Run {
    budget: Budget,
    crash: Option<Crash>,
    commits: usize,
    pub has_crashed: bool,
    pub attempts: Vec<Attempt>,
}

/// A command that reached the kernel. Only the database knows whether it was stored.
pub(super) struct Attempt {
    pub root: RootId,
    /// The one that it began from.
    pub revision: i64,
    pub actor: Option<UserId>,
    pub on_behalf_of: Option<UserId>,
    pub command: Command,
}

impl Levers {
    pub(super) fn set(&self, budget: Budget, crash: Option<Crash>) {
        *self.0.lock() = Run { budget, crash, ..Run::default() };
    }

    pub(super) fn release(&self) -> Run {
        std::mem::take(&mut self.0.lock())
    }

    pub(super) fn is_alive(&self) -> bool {
        !self.0.lock().has_crashed
    }

    /// Notes a command, and gives it the story's budget.
    pub(crate) fn witness<'a>(&self, root: &Root, command: &Command, occasion: Occasion<'a>) -> Occasion<'a> {
        let (mut run, actor) = (self.0.lock(), occasion.actor.map(|actor| actor.id));
        let (on_behalf_of, command) = (occasion.on_behalf_of, command.clone());
        run.attempts.push(Attempt { root: root.id, revision: root.revision, actor, on_behalf_of, command });
        Occasion { budget: run.budget, ..occasion }
    }

    /// A server that has crashed stores nothing more.
    pub(crate) fn before_commit(&self) -> Result<()> {
        let mut run = self.0.lock();
        run.commits += 1;
        run.crash_if(false)
    }

    pub(crate) fn before_answer(&self) -> Result<()> {
        self.0.lock().crash_if(true)
    }
}

impl Run {
    fn crash_if(&mut self, is_stored: bool) -> Result<()> {
        let is_now = |crash: Crash| crash.is_stored == is_stored && self.commits > crash.commits_before;
        self.has_crashed |= self.crash.is_some_and(is_now);
        if self.has_crashed { Err(Error::Unavailable("The server has crashed.".into())) } else { Ok(()) }
    }
}
