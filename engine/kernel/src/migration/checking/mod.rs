//! A plan checked against its versions, once for a whole batch, with all that can be worked out beforehand.

mod branches;
mod counterparts;
mod order;
mod passages;
mod reverse;
mod sequencing;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(super) use branches::Branch;
pub(super) use counterparts::Counterparts;
pub(super) use order::{Order, Stand};
use passages::Prospect;
pub(super) use passages::{Passage, Passages};
use stepwell_model::{Definition, Kind, NodeIndex, Trigger};
use stepwell_scripting::Name;

use super::editing::{VariableEdit, compile};
use super::graph::{find_element, find_position};
use super::memo::Memo;
use super::proof::Proofs;
use super::tokens::Spot;
use super::{PastNewSteps, Plan, PlanError};
use crate::DefinitionId;

const MAX_CALLED_PLANS: usize = 100;

/// A plan that fits its versions. Share one among all the roots of a batch: it remembers its proofs.
#[derive(Debug)]
pub struct Migration {
    plan: Plan,
    /// The plan's own, then those of the called processes.
    pub(super) legs: Vec<Leg>,
    pub(super) proofs: Proofs,
}

/// The way from one version of one process to another.
#[derive(Debug)]
pub(super) struct Leg {
    pub from: DefinitionId,
    pub to: DefinitionId,
    /// As the history shows it.
    pub label: Name,
    pub pairs: Counterparts,
    pub moves: BTreeMap<Name, Spot>,
    pub cancels: BTreeSet<Name>,
    pub starts: Vec<Branch>,
    pub done: Vec<Branch>,
    pub variables: VariableEdit,
    pub reset_timers: BTreeSet<Name>,
    pub reassign: BTreeSet<Name>,
    pub old_order: Order,
    pub new_order: Order,
    passages: Arc<Passages>,
    prospects: Memo<(Vec<Stand>, Vec<NodeIndex>), Arc<Prospect>>,
    pub is_onto_retired: bool,
    pub past_new_steps: PastNewSteps,
    pub force: bool,
}

impl Migration {
    /// `version` gives each of the plan's [versions](Plan::versions), if it exists.
    pub fn new(
        plan: Plan,
        version: impl Fn(&Name, u64) -> Option<(DefinitionId, Arc<Definition>)>,
    ) -> Result<Migration, PlanError> {
        let (mut errors, mut legs) = (PlanError::default(), Vec::<Leg>::new());
        if plan.called.len() > MAX_CALLED_PLANS {
            errors.add("called", format!("a plan holds at most {MAX_CALLED_PLANS} others"));
            return Err(errors);
        }
        let called = plan.called.iter().enumerate().map(|(at, plan)| (format!("called.{at}."), plan));
        for (prefix, part) in [(String::new(), &plan)].into_iter().chain(called) {
            let mut check = Check { plan: part, prefix, errors: &mut errors };
            if !check.prefix.is_empty() && !part.called.is_empty() {
                check.fail("called", "list every called process in the outermost plan, however deep it is called");
            }
            let Some(leg) = check.leg(&version) else { continue };
            if legs.iter().any(|other| other.from == leg.from) {
                check.fail("from", format!("version {} of `{}` has a plan already", part.from, part.process));
            }
            legs.push(Leg { force: part.force || plan.force, ..leg });
        }
        errors.or(Migration { plan, legs, proofs: Proofs::default() })
    }

    /// Has the instances that move to this version say that it is retired.
    pub fn note_retired(&mut self, version: DefinitionId) {
        self.legs.iter_mut().for_each(|leg| leg.is_onto_retired |= leg.to == version);
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn source(&self) -> DefinitionId {
        self.legs[0].from
    }

    pub fn target(&self) -> DefinitionId {
        self.legs[0].to
    }
}

struct Check<'a> {
    plan: &'a Plan,
    prefix: String,
    errors: &'a mut PlanError,
}

impl Check<'_> {
    fn fail(&mut self, path: &str, message: impl Into<String>) {
        self.errors.add(format!("{}{path}", self.prefix), message);
    }

    fn found<T>(&mut self, path: &str, result: Result<T, String>) -> Option<T> {
        self.errors.check(format!("{}{path}", self.prefix), result)
    }

    fn leg(&mut self, version: impl Fn(&Name, u64) -> Option<(DefinitionId, Arc<Definition>)>) -> Option<Leg> {
        let plan = self.plan;
        let [source, target] = [("from", plan.from), ("to", plan.to)].map(|(path, number)| {
            let missing = || format!("the process `{}` has no version {number}", plan.process);
            self.found(path, version(&plan.process, number).ok_or_else(missing))
        });
        let ((from, source), (to, target)) = (source?, target?);
        if from == to {
            self.fail("to", "the two versions are the same; to change instances within their version, repair them");
        }
        let [old, new] = [plan.from, plan.to].map(|number| format!("version {number}"));
        for (from, to) in &plan.map {
            self.found(&format!("map.{from}"), counterparts::check((&source, from, &old), (&target, to, &new)));
        }
        let pairs = Counterparts::new(source, target, &plan.map);
        let script = plan.script.as_deref().and_then(|code| self.found("script", compile(code)));
        let has_timer = |kind: &Kind| matches!(kind.trigger(), Some(Trigger::Timer(_)));
        let is_task = |kind: &Kind| matches!(kind, Kind::UserTask(_));
        let has_times = |kind: &Kind| has_timer(kind) || is_task(kind);
        let (starts, done) = self.branches(&pairs.target, &new);
        let new_order = Order::new(&pairs.target);
        Some(Leg {
            from,
            to,
            label: format!("{} → {}", plan.from, plan.to).into(),
            moves: self.moves(&pairs, &old, &new),
            cancels: self.cancels(&pairs.source, &old),
            starts,
            done,
            variables: VariableEdit { script, unset: plan.unset.clone(), ..VariableEdit::default() },
            reset_timers: self.of_kind("resetTimers", &plan.reset_timers, &pairs, has_times, "timer or user task"),
            reassign: self.of_kind("reassign", &plan.reassign, &pairs, is_task, "user task"),
            passages: Arc::new(Passages::new(&pairs, &new_order, Vec::new())),
            prospects: Memo::default(),
            old_order: Order::new(&pairs.source),
            new_order,
            is_onto_retired: false,
            past_new_steps: plan.past_new_steps,
            force: plan.force,
            pairs,
        })
    }

    fn moves(&mut self, pairs: &Counterparts, old: &str, new: &str) -> BTreeMap<Name, Spot> {
        let (plan, mut moves) = (self.plan, BTreeMap::new());
        for (from, to) in &plan.moves {
            let path = format!("move.{from}");
            if plan.map.contains_key(from) {
                self.fail(&path, format!("`{from}` is in `map` too; its work is either kept or begun afresh"));
            }
            self.found(&path, find_position(&pairs.source, from, old));
            moves.extend(self.found(&path, Spot::find(&pairs.target, to, new)).map(|spot| (from.clone(), spot)));
        }
        moves
    }

    fn cancels(&mut self, source: &Definition, old: &str) -> BTreeSet<Name> {
        let plan = self.plan;
        // Work that goes on in place of a token from a join needs its new id.
        let may_go_on = plan.moves.keys().any(|id| source.find_flow(id).is_some());
        for (at, id) in plan.cancel.iter().enumerate() {
            let path = format!("cancel.{at}");
            if plan.map.contains_key(id) && !may_go_on || plan.moves.contains_key(id) {
                self.fail(&path, format!("`{id}` is in `map` or `move` too; name it once"));
            }
            self.found(&path, find_position(source, id, old));
        }
        plan.cancel.iter().cloned().collect()
    }

    fn branches(&mut self, target: &Definition, new: &str) -> (Vec<Branch>, Vec<Branch>) {
        let (plan, mut starts, mut done) = (self.plan, Vec::<Branch>::new(), Vec::<Branch>::new());
        for (list, ids) in [("start", &plan.start), ("done", &plan.done)] {
            for (at, id) in ids.iter().enumerate() {
                let path = format!("{list}.{at}");
                let Some(branch) = self.found(&path, Branch::find(target, id, new)) else { continue };
                if let Some(other) = starts.iter().chain(&done).find(|other| other.own.in_order == branch.own.in_order)
                {
                    let other = &target.node(other.step).id;
                    self.fail(
                        &path,
                        format!("`{id}` is in the same branch as `{other}`; name one step of each branch"),
                    );
                } else if list == "start" {
                    starts.push(branch);
                } else if branch.input.is_none() {
                    self.fail(&path, format!("no join waits for the branch of `{id}`, so leave it out"));
                } else {
                    done.push(branch);
                }
            }
        }
        (starts, done)
    }

    fn of_kind(
        &mut self,
        list: &str,
        ids: &[Name],
        pairs: &Counterparts,
        fits: impl Fn(&Kind) -> bool,
        noun: &str,
    ) -> BTreeSet<Name> {
        for (at, id) in ids.iter().enumerate() {
            let path = format!("{list}.{at}");
            let node = self.found(&path, find_element(&pairs.target, id, &format!("version {}", self.plan.to)));
            if node.is_some_and(|node| !fits(&pairs.target.node(node).kind)) {
                self.fail(&path, format!("`{id}` is no {noun}"));
            }
        }
        ids.iter().cloned().collect()
    }
}
