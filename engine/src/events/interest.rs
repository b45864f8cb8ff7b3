//! Which events a webhook or feed wants, and which variables with them.

use serde::{Deserialize, Serialize};

use super::EventType;
use super::catalogue::EMITTED;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Interest {
    /// Each is a type, a family such as `task.*`, or `*`.
    pub events: Vec<String>,
    /// None stands for all.
    pub processes: Vec<String>,
    pub variables: Vec<String>,
}

impl Interest {
    pub(super) fn wants_type(&self, kind: &str) -> bool {
        self.events.iter().any(|pattern| covers(pattern, kind))
    }

    pub(super) fn wants(&self, kind: &str, process: Option<&str>) -> bool {
        let is_named = |key: &String| Some(key.as_str()) == process;
        self.wants_type(kind) && (self.processes.is_empty() || self.processes.iter().any(is_named))
    }

    /// A pattern as it is stored, if it can match anything. Only a script's own name keeps its letter case.
    pub(crate) fn pattern(text: &str) -> Option<String> {
        let text = text.trim();
        if let Some((family, name)) = text.split_at_checked(EMITTED.len())
            && family.eq_ignore_ascii_case(EMITTED)
        {
            return (!name.is_empty()).then(|| [EMITTED, name].concat());
        }
        let pattern = text.to_ascii_lowercase();
        EventType::ALL.iter().any(|kind| covers(&pattern, kind.name())).then_some(pattern)
    }
}

fn covers(pattern: &str, kind: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(family) if family.is_empty() || family.ends_with('.') => kind.starts_with(family),
        _ => pattern == kind,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_a_type_a_family_or_everything() {
        for (text, stored) in [(" Task.Created", "task.created"), ("job.*", "job.*"), ("EMITTED.Big", "emitted.Big")] {
            assert_eq!(Interest::pattern(text).as_deref(), Some(stored));
        }
        for text in ["", "task", "task.cre*", "tasks.*", "emitted.", "instance.completed", "实例.结束.了"] {
            assert_eq!(Interest::pattern(text), None, "{text}");
        }
        assert!(covers("*", "job.failed") && covers("emitted.*", "emitted.a.b") && !covers("task.*", "job.failed"));
    }
}
