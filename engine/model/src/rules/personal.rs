//! A mark of a personal variable that cannot be read would leave that variable out of every erasure.

use super::Findings;
use crate::definition::Definition;
use crate::finding::{Code, Finding};
use crate::process::PersonalVariable;

pub(super) fn check(definition: &Definition, findings: &mut Findings) {
    let process = definition.process();
    for mark in process.personal_marks().iter().filter(|mark| PersonalVariable::parse(mark).is_none()) {
        let finding =
            Finding::new(Code::Invalid, format!("`{mark}` does not say which variable is personal, and whose"));
        let help = "name a whole variable, as in `iban`; after a colon may follow `initiator`, `actor`, or a variable \
                    that holds a username, as in `salary:employee`";
        findings.push(finding.at_line(process.line).with_help(help));
    }
}
