//! What a table gives when its rules have been tried.

use stepwell_scripting::{Decimal, Fields, Value};

use super::Table;
use crate::wording::listed;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HitPolicy {
    Unique,
    Any,
    First,
    Priority,
    RuleOrder,
    OutputOrder,
    Collect,
    Sum,
    Min,
    Max,
    Count,
}

/// A rule that matched: its position, and its outputs.
pub(super) type Hit = (usize, Fields);

impl HitPolicy {
    pub fn named(policy: &str, aggregation: Option<&str>) -> Option<Self> {
        let [policy, aggregation] = [policy, aggregation.unwrap_or_default()].map(str::to_uppercase);
        Some(match (policy.replace('_', " ").as_str(), aggregation.as_str()) {
            ("UNIQUE", _) => Self::Unique,
            ("ANY", _) => Self::Any,
            ("FIRST", _) => Self::First,
            ("PRIORITY", _) => Self::Priority,
            ("RULE ORDER", _) => Self::RuleOrder,
            ("OUTPUT ORDER", _) => Self::OutputOrder,
            ("COLLECT", "") => Self::Collect,
            ("COLLECT", "SUM") => Self::Sum,
            ("COLLECT", "MIN") => Self::Min,
            ("COLLECT", "MAX") => Self::Max,
            ("COLLECT", "COUNT") => Self::Count,
            _ => return None,
        })
    }

    pub fn gives_a_list(self) -> bool {
        matches!(self, Self::RuleOrder | Self::OutputOrder | Self::Collect)
    }

    pub fn aggregates(self) -> bool {
        matches!(self, Self::Sum | Self::Min | Self::Max | Self::Count)
    }

    pub fn ranks(self) -> bool {
        matches!(self, Self::Priority | Self::OutputOrder)
    }
}

impl Table {
    /// The positions of the rules that fire, and the table's results.
    pub(super) fn settle(&self, mut hits: Vec<Hit>) -> Result<(Vec<usize>, Vec<Fields>), String> {
        let rules = || listed(hits.iter().map(|(position, _)| (position + 1).to_string()), "and");
        match self.hit_policy {
            HitPolicy::Unique if hits.len() > 1 => {
                return Err(format!("rules {} all match, but the hit policy UNIQUE allows only one", rules()));
            }
            HitPolicy::Any if hits.iter().any(|(_, outputs)| *outputs != hits[0].1) => {
                return Err(format!(
                    "rules {} all match and disagree, which the hit policy ANY does not allow",
                    rules()
                ));
            }
            policy if policy.ranks() => hits.sort_by_cached_key(|(_, outputs)| self.rank(outputs)),
            _ => {}
        }
        if !self.hit_policy.gives_a_list() && !self.hit_policy.aggregates() {
            hits.truncate(1);
        }
        let (fired, results) = hits.into_iter().unzip();
        Ok((fired, if self.hit_policy.aggregates() { self.aggregate(results)? } else { results }))
    }

    /// Lower comes first. A value that its output does not list comes last.
    fn rank(&self, outputs: &Fields) -> Vec<usize> {
        let place = |output: &super::Output| {
            output.ranking.iter().position(|value| outputs.get(&output.name) == Some(value)).unwrap_or(usize::MAX)
        };
        self.outputs.iter().map(place).collect()
    }

    fn aggregate(&self, results: Vec<Fields>) -> Result<Vec<Fields>, String> {
        let name = &self.outputs[0].name;
        let values: Vec<&Value> = results.iter().filter_map(|outputs| outputs.get(name)).collect();
        if self.hit_policy == HitPolicy::Count {
            return Ok(vec![Fields::from([(name.clone(), values.len().into())])]);
        }
        if values.is_empty() {
            return Ok(results.into_iter().take(1).collect());
        }
        let number = |value: &Value| match value {
            Value::Number(number) => Ok(*number),
            other => Err(format!("`{name}` is aggregated, so it must be a number, but is {}", other.describe())),
        };
        let mut numbers = values.into_iter().map(number).collect::<Result<Vec<_>, _>>()?.into_iter();
        let total = match self.hit_policy {
            HitPolicy::Min => numbers.min(),
            HitPolicy::Max => numbers.max(),
            _ => numbers.try_fold(Decimal::ZERO, Decimal::checked_add),
        };
        Ok(vec![Fields::from([(name.clone(), total.ok_or("the sum is too large")?.into())])])
    }
}
