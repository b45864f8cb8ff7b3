//! Works out what a process's start events wait for.

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use stepwell_model::schedule::Schedule;
use stepwell_model::{Code, Definition, Finding, Message, Node, Process, Trigger};
use stepwell_scripting::{Host, Template, Unavailable, Value};

use super::check::unfit_key;
use crate::store::{Start, StartOn};

pub(super) struct Starts {
    /// The key of the process that each message starts.
    messages: HashMap<String, String>,
    host: NoInstance,
}

impl Starts {
    pub(super) fn new(messages: Vec<(Option<String>, String)>, now: Timestamp, zone: TimeZone) -> Self {
        let messages = messages.into_iter().filter_map(|(name, key)| Some((name?, key))).collect();
        Self { messages, host: NoInstance { now, zone } }
    }

    /// Frees the messages of processes that are being replaced, so that one deployment can move a message between them.
    pub(super) fn release<'a>(&mut self, processes: impl Iterator<Item = &'a Process>) {
        let replaced: std::collections::HashSet<&str> = processes.map(|process| process.key.as_str()).collect();
        self.messages.retain(|_, key| !replaced.contains(key.as_str()));
    }

    pub(super) fn arm(&mut self, definition: &Definition, findings: &mut Vec<Finding>) -> Vec<Start> {
        let mut starts = Vec::new();
        for node in definition.contents(None).start_events.iter().map(|&start| definition.node(start)) {
            match self.trigger(&definition.process().key, node) {
                Ok(on) => starts.extend(on.map(|on| Start { element: node.id.to_string(), on })),
                Err(finding) => findings.push(finding.at_node(node)),
            }
        }
        starts
    }

    fn trigger(&mut self, key: &str, node: &Node) -> Result<Option<StartOn>, Box<Finding>> {
        let on = match node.kind.trigger() {
            Some(Trigger::Message(Message { message, .. })) => {
                let name = message.as_ref().map_or_else(|| Ok(node.id.to_string()), |name| self.name(name))?;
                self.claim(&name, key)?;
                StartOn::Message(name)
            }
            Some(Trigger::Signal { name }) => StartOn::Signal(self.name(name)?),
            Some(Trigger::Timer(timer)) => {
                let schedule =
                    Schedule::resolve(timer.kind, &self.evaluate(&timer.value)?, self.host.now, &self.host.zone);
                StartOn::Timer(schedule.map_err(|error| invalid(format!("this start timer cannot be set: {error}")))?)
            }
            _ => return Ok(None),
        };
        unfit_key("a start event's id", &node.id).map_or(Ok(Some(on)), |finding| Err(finding.into()))
    }

    fn claim(&mut self, message: &str, key: &str) -> Result<(), Box<Finding>> {
        let Some(owner) = self.messages.insert(message.into(), key.into()) else { return Ok(()) };
        let finding = invalid(format!("the message `{message}` already starts the process `{owner}`"));
        Err(finding
            .with_help("give this message another name, or use a signal, which can start several processes")
            .into())
    }

    fn name(&mut self, template: &Template) -> Result<String, Box<Finding>> {
        let name = self.evaluate(template)?.to_string();
        unfit_key("the name of a start event's message or signal", &name)
            .map_or(Ok(name), |finding| Err(finding.into()))
    }

    fn evaluate(&mut self, template: &Template) -> Result<Value, Box<Finding>> {
        template.0.run(&mut self.host).map(|finished| finished.value).map_err(|error| {
            let help = "a start event is set up at deployment, when there is no instance and so no variable";
            invalid(format!("this start event's expression failed: {error}")).with_help(help).into()
        })
    }
}

fn invalid(message: String) -> Finding {
    Finding::new(Code::Invalid, message)
}

/// What a script sees before there is an instance: only the time.
struct NoInstance {
    now: Timestamp,
    zone: TimeZone,
}

impl Host for NoInstance {
    fn variable(&mut self, _: &str) -> Result<Option<Value>, Unavailable> {
        Ok(None)
    }

    fn now(&self) -> Timestamp {
        self.now
    }

    fn zone(&self) -> TimeZone {
        self.zone.clone()
    }
}
