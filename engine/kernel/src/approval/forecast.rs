//! The likely route of a request that has not been made yet: the real kernel, with everyone approving.

use stepwell_scripting::{Fields, Name};

use crate::state::Answer;
use crate::step::{Attempt, Run, step_after};
use crate::tables::Written;
use crate::*;

const MAX_FORECAST_COMMANDS: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Route {
    pub steps: Vec<RouteStep>,
    /// False if the rest depends on something that cannot be foreseen: a message, or data that a later step gives.
    pub reaches_the_end: bool,
}

/// One run of a user task, with a task for each voter.
#[derive(Clone, Debug)]
pub struct RouteStep {
    pub element: Name,
    pub tasks: Vec<Task>,
}

/// Starts a request in memory, and answers whatever it waits for. Nothing is stored or sent.
pub fn forecast(facts: &dyn Facts, start: &Command, occasion: Occasion) -> Result<Route, Stop> {
    let (mut state, mut route) = (State::new(RootId(0)), Route::default());
    let (mut command, mut answered, mut rows) = (start.clone(), Vec::new(), Written::new());
    for _ in 0..MAX_FORECAST_COMMANDS {
        let changes = step_after(rows, facts, &state, &command, occasion)?;
        state.apply(&changes);
        rows = changes.rows;
        for change in changes.waits {
            let WaitChange::Opened(Wait { element, what: Waiting::Task(task), .. }) = change else { continue };
            match route.steps.last_mut() {
                Some(last) if last.element == element => last.tasks.push(*task),
                _ => route.steps.push(RouteStep { element, tasks: vec![*task] }),
            }
        }
        route.reaches_the_end = state.head().status().has_ended();
        let waits = state.waits(Key::ROOT).map_err(|need| Stop::Needs(vec![need]))?;
        let next = waits.iter().find_map(|wait| match wait.what {
            Waiting::Task(_) => Some(Command::PresumeApproval { task: wait.key }),
            Waiting::Job(_) => Some(Command::CompleteJob { job: wait.key, variables: Fields::new() }),
            // A timer beside other waits is most likely a deadline, which a request that goes well never meets.
            Waiting::Timer(_) if waits.len() == 1 => Some(Command::FireTimer { timer: wait.key, early: true }),
            _ => None,
        });
        // A step that comes round again is a loop that approvals alone do not leave.
        let is_repeat = |step: &RouteStep| answered.contains(&step.element);
        match next {
            Some(next) if !state.head().must_continue() && !route.steps.last().is_some_and(is_repeat) => command = next,
            _ => break,
        }
        answered = route.steps.iter().rev().skip(1).map(|step| step.element.clone()).collect();
    }
    Ok(route)
}

impl Run<'_> {
    pub(crate) fn presume_approval(&mut self, key: Key) -> Attempt {
        let (step, task) = self.open_task(key)?;
        self.tree.header.actor = task.assignee;
        let outcome = step.approving_outcome().or(step.outcomes().first()).cloned();
        self.cast(&step, Answer { task: Some(key), by: task.assignee, on_behalf_of: None, outcome, counts: true })?;
        let wait = self.place(key)?;
        self.fulfil(&wait)?;
        self.count_ballot(&step)
    }
}
