//! A terminate end on one branch, while people may be at work on another.

use rustc_hash::FxHashSet;

use super::branches::{Branch, Fork};
use crate::definition::{Definition, NodeIndex};
use crate::finding::{Code, Finding};
use crate::process::{Kind, Throw};
use crate::wording::{label, listed};

pub(super) fn check(definition: &Definition, forks: &[Fork]) -> impl Iterator<Item = Finding> {
    let ends = forks.iter().flat_map(move |fork| {
        let closes_fork = move |&&(end, _): &&(NodeIndex, Branch)| match definition.node(end).kind.throw() {
            // An end that states the outcome, such as a rejection, is meant to settle the whole request.
            _ if matches!(&definition.node(end).kind, Kind::EndEvent(event) if event.outcome.is_some()) => false,
            Some(&Throw::Terminate { all }) => {
                all || definition.links(end).parent == definition.links(fork.split).parent
            }
            _ => false,
        };
        fork.members.iter().filter(closes_fork).map(move |&(end, branch)| (fork, end, branch))
    });
    let mut reported = FxHashSet::default();
    ends.take(super::MAX_FINDINGS_OF_A_KIND * 10).filter_map(move |(fork, end, branch)| {
        let beside = fork.members.iter().filter(|&&(_, other)| other != Branch::Several && branch.runs_beside(other));
        let tasks = beside.map(|&(node, _)| definition.node(node)).filter(|node| matches!(node.kind, Kind::UserTask(_)));
        let mut tasks = tasks.peekable();
        (tasks.peek().is_some() && reported.insert(end)).then(|| {
            let end = definition.node(end);
            let message = format!("{} can cancel {} while somebody is working on it", label(end), listed(tasks.map(label), "or"));
            let help = "if that work should be finished, use a plain end event; if not, tell its people with a cancel listener";
            Finding::new(Code::TerminateCutsTasks, message).at_node(end).with_help(help)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sketch::Sketch;
    use crate::warnings::warned;

    fn found(sketch: &str) -> Vec<String> {
        warned(Code::TerminateCutsTasks, &[&Sketch::new(sketch)])
    }

    #[test]
    fn warns_of_the_tasks_on_other_branches() {
        let one = found("start > and1 > legal > xor >? kill; xor >else and2; and1 > finance > and2 > end");
        assert!(one[0].starts_with("kill: `kill` can cancel `finance` while"), "{one:?}");
        let both =
            found("start > and1 > a > xor1 >? kill; xor1 >else and2; and1 > b > xor2 >? kill; xor2 >else and2 > end");
        assert!(both[0].contains("cancel `a` or `b` while"), "{both:?}");
    }

    #[test]
    fn is_silent_after_the_join_and_inside_a_subprocess() {
        assert_eq!(found("start > and1 > a > and2; and1 > b > and2 > kill"), [""; 0]);
        assert_eq!(found("start > and1 > a > and2; and1 > sub > and2 > end; sub: start2 > b > kill"), [""; 0]);
    }
}
