//! A row from either kind of connection, as Diesel reads it.

use std::error::Error;
use std::num::NonZeroU32;
use std::ops::Range;

use diesel::pg::{Pg, PgValue};
use diesel::row::{Field as DieselField, PartialRow, Row as DieselRow, RowIndex, RowSealed};
use diesel_async::{AsyncConnectionCore, AsyncPgConnection};
use tokio_postgres::types::{FromSql, Type};

pub type DirectRow = <AsyncPgConnection as AsyncConnectionCore>::Row<'static, 'static>;

pub enum Row {
    Direct(DirectRow),
    Pooled(tokio_postgres::Row),
}

pub enum Field<'a> {
    Direct(<DirectRow as DieselRow<'static, Pg>>::Field<'a>),
    Pooled { name: &'a str, oid: NonZeroU32, bytes: Option<&'a [u8]> },
}

impl RowSealed for Row {}

impl<'a> DieselRow<'a, Pg> for Row {
    type InnerPartialRow = Self;
    type Field<'f>
        = Field<'f>
    where
        'a: 'f,
        Self: 'f;

    fn field_count(&self) -> usize {
        match self {
            Row::Direct(row) => DieselRow::<'static, Pg>::field_count(row),
            Row::Pooled(row) => row.len(),
        }
    }

    fn get<'b, I>(&'b self, index: I) -> Option<Self::Field<'b>>
    where
        'a: 'b,
        Self: RowIndex<I>,
    {
        self.field(self.idx(index)?)
    }

    fn partial_row(&self, range: Range<usize>) -> PartialRow<'_, Self> {
        PartialRow::new::<Pg>(self, range)
    }
}

impl Row {
    fn field(&self, at: usize) -> Option<Field<'_>> {
        match self {
            Row::Direct(row) => DieselRow::<'static, Pg>::get(row, at).map(Field::Direct),
            Row::Pooled(row) => {
                let column = row.columns().get(at)?;
                let bytes = row.try_get::<_, Option<Undecoded<'_>>>(at).ok()?.map(|Undecoded(bytes)| bytes);
                Some(Field::Pooled { name: column.name(), oid: NonZeroU32::new(column.type_().oid())?, bytes })
            }
        }
    }
}

impl RowIndex<usize> for Row {
    fn idx(&self, at: usize) -> Option<usize> {
        (at < DieselRow::<'static, Pg>::field_count(self)).then_some(at)
    }
}

impl RowIndex<&str> for Row {
    fn idx(&self, name: &str) -> Option<usize> {
        match self {
            Row::Direct(row) => row.idx(name),
            Row::Pooled(row) => row.columns().iter().position(|column| column.name() == name),
        }
    }
}

impl<'a> DieselField<'a, Pg> for Field<'a> {
    fn field_name(&self) -> Option<&str> {
        match self {
            Field::Direct(field) => field.field_name(),
            Field::Pooled { name, .. } => Some(name),
        }
    }

    fn value(&self) -> Option<PgValue<'_>> {
        match self {
            Field::Direct(field) => field.value(),
            Field::Pooled { oid, bytes, .. } => bytes.map(|bytes| PgValue::new(bytes, oid)),
        }
    }
}

struct Undecoded<'a>(&'a [u8]);

impl<'a> FromSql<'a> for Undecoded<'a> {
    fn from_sql(_: &Type, bytes: &'a [u8]) -> Result<Self, Box<dyn Error + Sync + Send>> {
        Ok(Self(bytes))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}
