//! Some requests, held field by field, so that a value which many share is stored, tested and named once.

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::civil::Date;
use stepwell_kernel::Key;
use stepwell_scripting::{Decimal, Name, Value};

use super::fields::{Fact, Field};
use crate::service::instances::Instance;
use crate::store::{Column, Root};
use crate::{Account, Result, Tenant};

/// A value that can be hashed and sorted.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Scalar {
    Bool(bool),
    Number(Decimal),
    Date(Date),
    Instant(Timestamp),
    Text(Name),
    Null,
}

impl Scalar {
    pub fn of(value: &Value) -> Option<Scalar> {
        Some(match value {
            Value::Null => Scalar::Null,
            Value::Bool(flag) => Scalar::Bool(*flag),
            Value::Number(number) => Scalar::Number(*number),
            Value::Date(date) => Scalar::Date(*date),
            Value::Instant(instant) => Scalar::Instant(*instant),
            Value::Text(text) => Scalar::Text(text.clone()),
            Value::List(_) | Value::Map(_) => return None,
        })
    }
}

/// It holds fewer requests than a position in a [`Column`] can count.
pub(super) struct Block {
    pub roots: Vec<i64>,
    /// How many of those that were read with all their values have not ended.
    pub live_roots: i64,
    /// One for each field.
    pub columns: Vec<Column>,
}

impl Block {
    pub fn new(fields: &[Field]) -> Self {
        Block { roots: Vec::new(), live_roots: 0, columns: vec![Column::default(); fields.len()] }
    }

    pub fn value(&self, field: usize, request: usize) -> &Value {
        let column = &self.columns[field];
        &column.values[usize::from(column.positions[request])]
    }

    fn push(&mut self, root: i64, values: Vec<Value>) {
        for (column, value) in self.columns.iter_mut().zip(values) {
            column.positions.push(column.values.len() as u16);
            column.values.push(value);
        }
        self.roots.push(root);
    }

    /// With all their values, for a caller who views their process.
    pub async fn add_roots(&mut self, tenant: &Tenant, fields: &[Field], roots: &[Root]) -> Result<()> {
        let mut numbers = HashMap::new();
        if is_numbered(fields) && !roots.is_empty() {
            let ids: Vec<_> = roots.iter().map(|root| root.id).collect();
            numbers = tenant.read().await?.numbers(&ids).await?;
        }
        let is_wanted = |name: &Name| fields.iter().any(|field| field.variable() == Some(name));
        for root in roots {
            self.live_roots += i64::from(!has_ended(root));
            let instance = Instance::of_root(root.clone());
            let variables = instance.read_wanted(tenant, None, &is_wanted).await?;
            let number = numbers.get(&root.id.0).map(String::as_str);
            self.push(root.id.0, fields.iter().map(|field| field.of(instance.view(), number, &variables)).collect());
        }
        Ok(())
    }

    /// With the values that the caller may read.
    pub async fn as_seen_by(account: &Account, fields: &[Field], requests: &[Instance]) -> Result<Block> {
        let (tenant, mut block) = (&account.tenant, Block::new(fields));
        let is_wanted = |name: &Name| fields.iter().any(|field| field.variable() == Some(name));
        for request in requests {
            let variables = if account.views(request.root()) {
                request.read_wanted(tenant, None, &is_wanted).await?
            } else {
                request.read(tenant, None, Some(&request.forms(account, Key::ROOT).await?)).await?
            };
            let number = if is_numbered(fields) { request.number_in(tenant).await? } else { None };
            let values = fields.iter().map(|field| field.of(request.view(), number, &variables)).collect();
            block.push(request.root().id.0, values);
        }
        Ok(block)
    }
}

pub(super) fn has_ended(root: &Root) -> bool {
    root.head.status().has_ended()
}

fn is_numbered(fields: &[Field]) -> bool {
    fields.iter().any(|field| field.fact == Some(Fact::Number))
}

/// The same column, with each plain value once.
pub(super) fn packed(column: &Column) -> Column {
    let (mut packed, mut known) = (Column::default(), HashMap::new());
    for &position in &column.positions {
        let (value, next) = (&column.values[usize::from(position)], packed.values.len() as u16);
        let position = Scalar::of(value).map_or(next, |scalar| *known.entry(scalar).or_insert(next));
        if position == next {
            packed.values.push(value.clone());
        }
        packed.positions.push(position);
    }
    packed
}
