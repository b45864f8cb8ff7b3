//! Says in words what an instance is waiting for, and since when.

use jiff::Timestamp;
use stepwell_model::{Definition, Kind, Quorum};
use stepwell_scripting::Name;

use crate::*;

/// An instance's explanation describes this many waits. Each of the others can still explain itself.
pub const MAX_EXPLAINED_WAITS: usize = 20;
const MAX_LISTED_NAMES: usize = 10;

/// Explains the waits of one root to one reader.
pub struct Explainer<'a> {
    pub facts: &'a dyn Facts,
    pub state: &'a State,
    /// Whether the reader may see every variable. Incidents, correlation keys, reasons and task names can quote them.
    pub shows_data: bool,
}

impl Explainer<'_> {
    /// A line on the instance as a whole, then one for each of its first `waits`.
    pub fn instance(&self, instance: &InstanceView, waits: &[Wait]) -> Result<String, Need> {
        if let Some(ending) = &instance.ending {
            return Ok(self.ending(ending));
        }
        let mut lines = Vec::new();
        if instance.status == Status::Suspended {
            lines.push("It is suspended: nothing moves until an administrator resumes it.".to_owned());
        } else if self.state.head().must_continue() {
            lines.push("It is still working, and will go on by itself.".to_owned());
        }
        for wait in waits.iter().take(MAX_EXPLAINED_WAITS) {
            // The tokens at one join all say the same, as can the items of a loop.
            let line = self.wait(wait)?;
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        if waits.len() > MAX_EXPLAINED_WAITS {
            lines.push(format!("These are its first {MAX_EXPLAINED_WAITS} waits, and it has more."));
        }
        if lines.is_empty() {
            lines.push("It has no wait of its own, and is held by an incident of the instance that called it.".into());
        }
        Ok(lines.join("\n"))
    }

    /// One sentence or two.
    pub fn wait(&self, wait: &Wait) -> Result<String, Need> {
        let definition = self.facts.definition(wait.definition)?;
        let (element, since) = (label(&definition, &wait.element), self.time(wait.since));
        let waiting = |what: String| format!("{} has waited since {since} {what}.", subject(&definition, wait));
        Ok(match &wait.what {
            Waiting::Task(task) => {
                let name = task.name.as_ref().filter(|_| self.shows_data).map_or(element, |name| quoted(name));
                let due = task.due_at.map(|due| format!(" It is due at {}.", self.time(due))).unwrap_or_default();
                let (people, barred, vote) = (self.people(task)?, self.barred(task)?, vote(&definition, wait));
                format!("The task {name} has waited since {since} for {people}.{barred}{vote}{due}")
            }
            Waiting::Job(job) => {
                let awaited = match job.request {
                    Some(_) => "for a server to answer its HTTP request".into(),
                    None => format!("for a worker to answer a job with the topic `{}`", job.topic),
                };
                waiting(awaited) + self.attempts(&job.attempts).as_str()
            }
            Waiting::Timer(timer) => {
                let due = self.time(timer.next.due);
                match timer.duty {
                    None => waiting(format!("for its timer, which fires at {due}")),
                    Some(Duty::Remind) => format!("A reminder of {element} is sent at {due}."),
                    Some(Duty::Escalate) => format!("The task {element} is escalated at {due}."),
                    Some(Duty::TimeOut) => format!("The task {element} times out at {due}."),
                }
            }
            Waiting::Message { name, correlation_key, .. } => waiting(match correlation_key {
                Some(key) if self.shows_data => format!("for the message `{name}` with the correlation key `{key}`"),
                _ => format!("for the message `{name}`"),
            }),
            Waiting::Signal { name } => waiting(format!("for the signal `{name}`")),
            Waiting::Condition => waiting("for its condition to come true".into()),
            Waiting::Join { .. } => waiting(inputs(&definition, wait, &self.state.filled_inputs(wait.key)?)),
            Waiting::Incident(incident) => {
                let why = if self.shows_data { incident.message.trim_end_matches('.') } else { gist(incident.cause) };
                let stop = if why.ends_with(['?', '!']) { "" } else { "." };
                format!("An incident has held {element} since {since}: {why}{stop} {}", remedy(incident.cause))
            }
        })
    }

    fn ending(&self, Ending { status, at, outcome, reason, .. }: &Ending) -> String {
        let verb = match status {
            Status::Cancelled => "was cancelled",
            Status::Terminated => "was terminated",
            _ => "completed",
        };
        let outcome = outcome.as_ref().map(|name| format!(" with the outcome {}", quoted(name))).unwrap_or_default();
        let reason = if self.shows_data { format!(": {}", reason.trim_end_matches('.')) } else { String::new() };
        format!("It {verb} at {}{outcome}{reason}.", self.time(*at))
    }

    fn people(&self, task: &Task) -> Result<String, Need> {
        if let Some(assignee) = task.assignee {
            return self.username(assignee);
        }
        let users = task.candidate_users.iter().take(MAX_LISTED_NAMES).map(|&user| self.username(user));
        let roles = task.candidate_roles.iter().filter(|role| !task.found_nobody || *role != ADMIN_ROLE);
        let roles = roles.map(|role| Ok(format!("anyone with the role `{role}`")));
        let mut names = users.chain(roles).take(MAX_LISTED_NAMES).collect::<Result<Vec<_>, _>>()?;
        if task.found_nobody {
            names.push("an administrator, because nobody else was found when it was offered".into());
            return Ok(names.join(" or "));
        }
        Ok(listed(names, task.candidate_users.len() + task.candidate_roles.len(), "or"))
    }

    /// Those who would be candidates, but for the four-eyes rule.
    fn barred(&self, task: &Task) -> Result<String, Need> {
        let mut names = Vec::new();
        for &user in task.excluded.iter().filter(|_| task.assignee.is_none()).take(MAX_LISTED_NAMES) {
            names.extend(self.facts.person(user)?.filter(|it| task.names(it)).map(|it| it.username.to_string()));
        }
        let count = names.len();
        Ok(if count == 0 {
            String::new()
        } else {
            format!(" The four-eyes rule bars {}.", listed(names, count, "and"))
        })
    }

    fn username(&self, user: UserId) -> Result<String, Need> {
        let Some(person) = self.facts.person(user)? else { return Ok("a former user".into()) };
        let is_enabled = self.facts.user_named(&person.username)? == Some(user);
        Ok(format!("{}{}", person.username, if is_enabled { "" } else { " (whose account is disabled)" }))
    }

    fn attempts(&self, attempts: &Attempts) -> String {
        let failures = match attempts.failures {
            0 => String::new(),
            1 => " It has failed once.".into(),
            count => format!(" It has failed {count} times."),
        };
        match (&attempts.lease, attempts.retry_at) {
            (Some(lease), _) => {
                format!("{failures} An attempt is under way, until {} at most.", self.time(lease.until))
            }
            (_, Some(retry_at)) => format!("{failures} It is tried again at {}.", self.time(retry_at)),
            _ => failures,
        }
    }

    fn time(&self, instant: Timestamp) -> String {
        instant.to_zoned_datetime(self.facts.zone()).strftime("%Y-%m-%d %H:%M %Z").to_string()
    }
}

/// What decides the step, if it is a vote.
fn vote(definition: &Definition, wait: &Wait) -> String {
    let kind = definition.find_node(&wait.element).map(|node| &definition.node(node).kind);
    let Some(Kind::UserTask(task)) = kind else { return String::new() };
    let rule = match task.approval.quorum() {
        None => return String::new(),
        Some(Quorum::All) => "everyone must approve".into(),
        Some(Quorum::Any) => "the first answer decides".into(),
        Some(Quorum::Count(count)) => format!("{count} must approve"),
        Some(Quorum::Percent(percent)) => format!("{percent}% must approve"),
    };
    format!(" It is part of a vote{}, in which {rule}.", if task.approval.in_turn { " taken in turn" } else { "" })
}

/// What waits. An event that only might happen says what it guards.
fn subject(definition: &Definition, wait: &Wait) -> String {
    let element = label(definition, &wait.element);
    let Some(node) = definition.find_node(&wait.element) else { return element };
    match (&definition.node(node).kind, definition.links(node).attached_to) {
        (_, Some(activity)) => format!("The event {element} on {}", label(definition, &definition.node(activity).id)),
        (Kind::StartEvent(_), _) => format!("The event subprocess that starts at {element}"),
        (kind, _) if kind.is_gateway() => format!("The join {element}"),
        (kind, _) if kind.is_event() => format!("The event {element}"),
        _ => format!("The step {element}"),
    }
}

fn inputs(definition: &Definition, wait: &Wait, filled: &[Name]) -> String {
    let Some(join) = definition.find_node(&wait.element) else { return "for its other inputs".into() };
    let flows = definition.links(join).incoming.iter().map(|&flow| definition.flow(flow));
    let filled: std::collections::BTreeSet<_> = filled.iter().collect();
    let (arrived, missing): (Vec<_>, Vec<_>) = flows.partition(|flow| filled.contains(&flow.id));
    let sources = |flows: &[&stepwell_model::Flow], word| {
        let names = flows.iter().take(MAX_LISTED_NAMES).map(|flow| label(definition, &flow.from));
        listed(names.collect(), flows.len(), word)
    };
    let awaited = match definition.node(join).kind {
        _ if missing.is_empty() => return "with all its inputs filled, and goes on when the instance does".into(),
        Kind::InclusiveGateway => format!("whatever can still come from {}", sources(&missing, "or")),
        _ => format!("its input from {}", sources(&missing, "and")),
    };
    format!("for {awaited}; what came from {} is there", sources(&arrived, "and"))
}

/// An incident's cause, without the message that may quote data.
fn gist(cause: Cause) -> &'static str {
    match cause {
        Cause::Script => "a script or expression failed",
        Cause::NoFlow => "no flow out of it can be taken",
        Cause::UncaughtError => "an error was thrown that nothing catches",
        Cause::Call => "the process that it calls is missing or was cancelled",
        Cause::HealthCheck => "a health check did not pass",
        Cause::Limit => "a limit was reached",
        Cause::Job => "its job or call failed, and has no attempt left",
        Cause::Stuck => "nothing is left that could wake the instance",
    }
}

fn remedy(cause: Cause) -> &'static str {
    match cause {
        Cause::HealthCheck => "An administrator can retry or waive it.",
        Cause::Stuck => "An administrator can cancel the instance, or repair it.",
        _ => "An administrator can mend the cause and retry it.",
    }
}

/// An element's name as its diagram shows it, else its id.
fn label(definition: &Definition, id: &str) -> String {
    let name = definition.find_node(id).and_then(|node| definition.node(node).name.as_deref());
    name.filter(|name| !name.trim().is_empty()).map_or_else(|| format!("`{id}`"), quoted)
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// `a, b or c`, where `names` are the first of `total`.
fn listed(mut names: Vec<String>, total: usize, word: &str) -> String {
    if total > names.len() {
        names.push(format!("{} more", total - names.len()));
    }
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} {word} {last}", others.join(", ")),
        _ => names.concat(),
    }
}
