//! A user task that names nobody, and so falls to the administrators.

use crate::definition::{Definition, NodeIndex};
use crate::finding::{Code, Finding};
use crate::process::Kind;
use crate::wording::label;

/// A first step is the initiator's, which is what its author means.
pub(super) fn check(definition: &Definition) -> impl Iterator<Item = Finding> {
    let is_unassigned = |&index: &NodeIndex| {
        matches!(&definition.node(index).kind, Kind::UserTask(task) if task.names_no_one() && !task.approval.copy_only)
            && !definition.is_first_step(index)
    };
    definition.node_indexes().filter(is_unassigned).map(|index| {
        let node = definition.node(index);
        Finding::new(
            Code::NoAssignee,
            format!("{} names nobody to do it, so it goes to the administrators", label(node)),
        )
        .at_node(node)
        .with_help("give it an assignee, candidate users or candidate groups")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sketch::Sketch;
    use crate::warnings::warned;

    #[test]
    fn warns_of_a_later_task_that_names_nobody() {
        let sketch = Sketch::new("start > fill > review > pay > end")
            .edit_task("pay", |task| task.candidate_groups.push(stepwell_scripting::Script::text("finance").into()));
        let found = warned(Code::NoAssignee, &[&sketch]);
        assert!(matches!(&found[..], [only] if only.starts_with("review: ")), "{found:?}");
    }
}
