//! How a rehearsed instance stands after a step, for a client that goes step by step.

use jiff::Timestamp;
use stepwell_model::forms::Form;
use stepwell_scripting::{Name, Value};

use super::player::{Acted, Player, Setback};
use crate::*;

const MAX_SCENE_WAITS: usize = 50;
const MAX_SCENE_FLOWS: usize = 1_000;
const MAX_SCENE_VARIABLE_BYTES: usize = 64 << 10;
const MAX_SCENE_PEOPLE: usize = 100;
const WHOLE: &str = "a workbench holds everything";

#[derive(Debug)]
pub struct Scene {
    /// The step's line.
    pub line: u32,
    pub now: Timestamp,
    /// Why the step's action was refused, whether or not that was expected.
    pub refusal: Option<String>,
    /// `None` if the start was refused.
    pub instance: Option<InstanceView>,
    /// A map, or `None` if it is too large.
    pub variables: Option<Value>,
    /// The first of the flows that the step took, in order.
    pub flows: Vec<Name>,
    /// The first of the waits, tasks first.
    pub waits: Vec<SceneWait>,
    pub explanation: String,
}

#[derive(Debug)]
pub struct SceneWait {
    pub wait: Wait,
    /// For a task: who can act on it, and with which outcomes.
    pub people: Vec<Name>,
    pub outcomes: Vec<Name>,
    /// A task's form, with the values that it shows unless those are too large.
    pub form: Option<(Form, Option<Value>)>,
    pub explanation: String,
}

impl Player<'_, '_> {
    pub(super) fn scene(&self, line: u32, acted: &Acted) -> Scene {
        let variables = Value::from(self.bench.variables());
        Scene {
            line,
            now: self.bench.now,
            refusal: if let Err(Setback::Refused(why)) = acted { Some(why.clone()) } else { None },
            instance: self.bench.root(),
            variables: (!variables.exceeds_bytes(MAX_SCENE_VARIABLE_BYTES)).then_some(variables),
            flows: self.flows.iter().take(MAX_SCENE_FLOWS).cloned().collect(),
            waits: self.bench.waits().into_iter().take(MAX_SCENE_WAITS).map(|wait| self.scene_wait(wait)).collect(),
            explanation: self.explanation(),
        }
    }

    fn scene_wait(&self, wait: Wait) -> SceneWait {
        let definition = self.bench.world.definition(wait.definition).expect(WHOLE);
        let task = definition.find_node(&wait.element).filter(|_| wait.what.kind() == WaitKind::Task);
        let filled = |form: &Form| {
            let data = Value::from(form.shown(&self.bench.state.read_at(wait.key, |_| true).expect(WHOLE)));
            (form.clone(), (!data.exceeds_bytes(MAX_SCENE_VARIABLE_BYTES)).then_some(data))
        };
        SceneWait {
            form: task.and_then(|task| definition.form(task)).map(filled),
            people: self.people_of(&wait).into_iter().take(MAX_SCENE_PEOPLE).collect(),
            outcomes: task.map(|task| definition.links(task).outcomes.clone()).unwrap_or_default(),
            explanation: self.explainer().wait(&wait).expect(WHOLE),
            wait,
        }
    }

    pub(super) fn explanation(&self) -> String {
        let explain = |root| self.explainer().instance(&root, &self.bench.waits()).expect(WHOLE);
        self.bench.root().map_or_else(|| "It has not started.".into(), explain)
    }

    fn explainer(&self) -> Explainer<'_> {
        Explainer { facts: &self.bench.world, state: &self.bench.state, shows_data: true }
    }
}
