//! The approval rules in the `stepwell:` namespace.

use stepwell_scripting::Name;

use super::element::{Element, template};
use super::user_tasks::candidates;
use crate::formats::bpmn::dialect::split_list;
use crate::process::{Approval, Withdrawal};

pub(super) fn read(task: Element) -> Approval {
    Approval {
        manager_level: task.count("managerLevel"),
        manager_of: task.template_setting("managerOf"),
        exclude_initiator: task.is("excludeInitiator"),
        exclude_steps: task.extensions("excludeStep").filter_map(Element::text).map(Name::from).collect(),
        skip_repeat_approver: task.is("skipRepeatApprover"),
        vote: task.setting("vote").map(str::to_owned),
        in_turn: task.is("inTurn"),
        approving_outcome: task.name_setting("approvingOutcome"),
        copy_users: candidates(task, "copyUsers", "copyUser", Vec::new()),
        copy_groups: candidates(task, "copyGroups", "copyGroup", Vec::new()),
        reminders: task.extensions("reminder").filter_map(Element::text).map(|time| template(&time)).collect(),
        escalate_after: task.template_setting("escalateAfter"),
        escalate_users: candidates(task, "escalateUsers", "escalateUser", Vec::new()),
        escalate_groups: candidates(task, "escalateGroups", "escalateGroup", Vec::new()),
        timeout_after: task.template_setting("timeoutAfter"),
        timeout_outcome: task.name_setting("timeoutOutcome"),
        straight_back: task.is("straightBack"),
        copy_only: task.is("copyOnly"),
    }
}

pub(super) fn forbidden(process: Element) -> Vec<Withdrawal> {
    let read = |word: &str| {
        let known = Withdrawal::ALL.into_iter().find(|withdrawal| withdrawal.name().eq_ignore_ascii_case(word));
        if known.is_none() {
            process
                .invalid(format!("forbids `{word}`, which is no withdrawal"), "write `cancel`, `recall` or `takeBack`");
        }
        known
    };
    process.setting("forbid").into_iter().flat_map(split_list).filter_map(read).collect()
}
