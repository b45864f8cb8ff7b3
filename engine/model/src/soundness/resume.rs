//! Whether an instance can still finish from where its tokens are now.

use stepwell_scripting::Name;

use super::budget::{Budget, MAX_PROCESS_WORK_UNITS};
use super::net::{Beginning, Context};
use super::summary::{Ending, Exit, Fault, Problem, Run};
use super::{Proof, doubling, report, scopes};
use crate::definition::{Definition, NodeIndex, Scope};
use crate::finding::{Code, Finding};

/// Where one token of an instance is, by element id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Token {
    /// At a node that is waiting or about to start. At a subprocess, this means that it starts afresh.
    At(Name),
    /// Parked at a join, or on its way along a flow.
    On(Name),
    /// In a running subprocess or event subprocess: the tokens of its one run, or of each live item of its loop.
    Inside { subprocess: Name, runs: Vec<Vec<Token>> },
}

/// Whether some run from a set of tokens finishes, given suitable data and events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outlook {
    Yes,
    /// Why not, with a run from the given tokens. It is `INVALID` if a token is at no element of its scope.
    No(Box<Finding>),
    /// The search ran out of its budget before it found a run that finishes.
    Unproven,
}

/// Whether an instance with these tokens can still finish. The processes that it calls are taken to return.
pub fn can_finish(definition: &Definition, tokens: &[Token]) -> Outlook {
    resume(definition, tokens).0
}

/// Like [`can_finish`], for tokens that were put there by hand. One way out, such as a rejection that terminates, is
/// then not enough: no run may be stranded at a join either, unless runs from the model's own start can be too.
/// Nor may anything run twice that the model runs once, which is found as `RUNS_TWICE`.
pub fn can_land(definition: &Definition, tokens: &[Token]) -> Outlook {
    let (outlook, deadlocks) = resume(definition, tokens);
    if matches!(outlook, Outlook::No(_)) {
        return outlook;
    }
    let fault = new_deadlock(definition, deadlocks).or_else(|| doubling::find(definition, tokens));
    fault.map_or(outlook, |fault| Outlook::No(report::explain(definition, &fault).finding.into()))
}

fn new_deadlock(definition: &Definition, deadlocks: Vec<Fault>) -> Option<Fault> {
    if deadlocks.is_empty() {
        return None;
    }
    let own = Proof::new(definition, &[], &mut Budget::new(MAX_PROCESS_WORK_UNITS)).process.faults;
    let is_new = |fault: &Fault| !own.iter().any(|own| is_deadlock(own) && own.problem.node() == fault.problem.node());
    deadlocks.into_iter().find(is_new)
}

fn is_deadlock(fault: &Fault) -> bool {
    matches!(fault.problem, Problem::Deadlock { .. })
}

/// Also gives the deadlocks that some run from these tokens meets.
fn resume(definition: &Definition, tokens: &[Token]) -> (Outlook, Vec<Fault>) {
    let mut budget = Budget::new(MAX_PROCESS_WORK_UNITS);
    let summaries = scopes::summarise_subprocesses(definition, &[], &mut budget);
    let context = Context { definition, summaries: &summaries, endless_calls: &[] };
    let mut resumption = Resumption { context, budget, is_complete: true, deadlocks: Vec::new() };
    let endings = match resumption.endings(None, tokens) {
        Ok(endings) => endings,
        Err(finding) => return (Outlook::No(finding), Vec::new()),
    };
    let faults: Option<Vec<_>> = endings.iter().map(Ending::fault).collect();
    let outlook = match faults.as_deref() {
        None => Outlook::Yes,
        Some([fault, ..]) if resumption.is_complete => Outlook::No(report::explain(definition, fault).finding.into()),
        Some(_) => Outlook::Unproven,
    };
    (outlook, resumption.deadlocks)
}

struct Resumption<'a> {
    context: Context<'a>,
    budget: Budget,
    is_complete: bool,
    deadlocks: Vec<Fault>,
}

impl Resumption<'_> {
    /// Recurses no deeper than the process's own subprocesses nest, which the rules limit.
    fn endings(&mut self, scope: Scope, tokens: &[Token]) -> Result<Vec<Ending>, Box<Finding>> {
        let definition = self.context.definition;
        let is_here = |node: NodeIndex| definition.links(node).parent == scope;
        let find = |id: &Name| definition.find_node(id).filter(|&node| is_here(node)).ok_or_else(|| misplaced(id));
        let mut start = Vec::new();
        for token in tokens {
            start.push(match token {
                Token::At(node) => Beginning::At(find(node)?),
                Token::On(id) => {
                    let flow = definition.find_flow(id).filter(|&flow| is_here(definition.ends(flow).1));
                    Beginning::On(flow.ok_or_else(|| misplaced(id))?)
                }
                Token::Inside { subprocess: id, runs } => {
                    let subprocess = find(id)?;
                    let endings = self.endings_of_all(subprocess, runs)?;
                    if let Some(starved) = endings.first().filter(|_| endings.iter().all(Ending::is_stuck)) {
                        let run = Run::default().entering(subprocess, &starved.run);
                        return Ok(vec![Ending { run, ..starved.clone() }]);
                    }
                    Beginning::Inside(subprocess, endings)
                }
            });
        }
        let summary = scopes::summarise(self.context, scope, vec![start], &mut self.budget);
        self.is_complete &= summary.cut_short.is_none();
        self.deadlocks.extend(summary.faults.into_iter().filter(is_deadlock));
        Ok(summary.endings)
    }

    /// A loop finishes if all its items do, and is left as soon as one of them throws.
    fn endings_of_all(&mut self, subprocess: NodeIndex, runs: &[Vec<Token>]) -> Result<Vec<Ending>, Box<Finding>> {
        let each = self.context.definition.node(subprocess).multi_instance.as_ref();
        let can_stop_early = each.is_some_and(|each| each.completion_condition.is_some());
        let finishes = |ending: &Ending| ending.exit == Exit::Finished;
        let mut endings: Vec<Ending> = Vec::new();
        let mut all_finish = true;
        // The items of a long loop mostly stand alike.
        for alike in runs.chunk_by(PartialEq::eq) {
            let own = self.endings(Some(subprocess), &alike[0])?;
            all_finish &= own.iter().any(finishes);
            for ending in own {
                if !endings.iter().any(|known| (&known.exit, &known.raised) == (&ending.exit, &ending.raised)) {
                    endings.push(ending);
                }
            }
        }
        endings.retain(|ending| all_finish || can_stop_early || !finishes(ending));
        endings.extend(runs.is_empty().then(|| Ending::plain(Exit::Finished)));
        Ok(endings)
    }
}

fn misplaced(id: &Name) -> Box<Finding> {
    let finding = Finding::new(Code::Invalid, format!("a token is at `{id}`, but its scope has no such element"));
    Box::new(Finding { element_id: Some(id.clone()), ..finding })
}
