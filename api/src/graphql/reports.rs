//! Reports on the requests of a process.

use async_graphql::{Context, Enum, InputObject, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::service::reports;
use stepwell_scripting::{Decimal, Value};

use super::caller;
use super::instances::Instance;
use super::paging::{Connection, page_request};
use super::scalars::{Json, saturated};

/// How a field is tested. Letter case makes no difference, and text is read as the field's type.
#[derive(Enum, Clone, Copy, PartialEq, Eq, Default)]
#[graphql(remote = "reports::Test")]
enum ReportTest {
    /// It has this value, or is a list that has it.
    #[default]
    Equals,
    /// It has not.
    Differs,
    /// It is text that has the value in it, or a list that has it as an item.
    Contains,
    /// It is no less, or no earlier.
    AtLeast,
    /// It is no more, or no later.
    AtMost,
    /// It has a value that is not empty.
    IsSet,
    /// It has none.
    IsNotSet,
}

/// How dates are grouped, in the tenant's time zone.
#[derive(Enum, Clone, Copy, PartialEq, Eq, Default)]
#[graphql(remote = "reports::Period")]
enum ReportPeriod {
    /// As `2030-01-31`.
    Day,
    /// As `2030-01`.
    #[default]
    Month,
    /// As `2030`.
    Year,
}

/// Which figure a chart shows.
#[derive(Enum, Clone, Copy, PartialEq, Eq, Default)]
#[graphql(remote = "reports::Statistic")]
enum ReportStatistic {
    /// How many requests there are.
    #[default]
    Count,
    /// The sum of the measured field.
    Sum,
    /// Its average.
    Average,
    /// Its least value.
    Minimum,
    /// Its greatest value.
    Maximum,
}

/// A test that a request must pass. A value that the caller may not read counts as not set.
#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "ReportConditionInput")]
struct ReportCondition {
    /// The field's name.
    field: String,
    /// How it is tested.
    #[graphql(default)]
    test: ReportTest,
    /// What it is compared with. A time is compared with a date by its day.
    value: Option<Json>,
}

/// What a report asks for. A field is a variable's name or path, or one of those in `reportFields` that begin with `$`.
#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "ReportInput")]
pub(super) struct Report {
    /// The key of the process.
    process: String,
    /// The fields to list: at most 100.
    #[graphql(default)]
    columns: Vec<String>,
    /// Only the requests that pass all of these: at most 20.
    #[graphql(default)]
    conditions: Vec<ReportCondition>,
    /// Only those that started on this day or later, such as `2030-01-01`.
    since: Option<String>,
    /// Only those that started on this day or earlier.
    until: Option<String>,
    /// The field by which totals are grouped.
    group_by: Option<String>,
    /// How `groupBy` groups dates.
    #[graphql(default)]
    period: ReportPeriod,
    /// The field whose numbers are added up.
    measure: Option<String>,
    /// The figure that a saved view charts. Totals have them all.
    #[graphql(default)]
    statistic: ReportStatistic,
}

impl From<Report> for reports::Report {
    fn from(
        Report { process, columns, conditions, since, until, group_by, period, measure, statistic }: Report,
    ) -> Self {
        let condition = |ReportCondition { field, test, value }| reports::Condition {
            field,
            test: test.into(),
            value: value.map(|json| json.0).unwrap_or_default(),
        };
        let conditions = conditions.into_iter().map(condition).collect();
        let (period, statistic) = (period.into(), statistic.into());
        Self { process, columns, conditions, since, until, group_by, period, measure, statistic }
    }
}

impl From<reports::Report> for Report {
    fn from(report: reports::Report) -> Self {
        let reports::Report { process, columns, conditions, since, until, group_by, period, measure, statistic } =
            report;
        let condition = |reports::Condition { field, test, value }| ReportCondition {
            field,
            test: test.into(),
            value: Some(Json(value)),
        };
        let conditions = conditions.into_iter().map(condition).collect();
        let (period, statistic) = (period.into(), statistic.into());
        Self { process, columns, conditions, since, until, group_by, period, measure, statistic }
    }
}

/// What a field holds.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "reports::FieldKind")]
enum ReportFieldKind {
    /// Free text, people or files.
    Text,
    /// A number.
    Number,
    /// True or false.
    Boolean,
    /// A date, with or without a time.
    Date,
    /// One or more of a few values.
    Choice,
    /// Whatever an expression gives.
    Computed,
}

/// A value that a form offers.
#[derive(SimpleObject)]
struct ReportOption {
    /// What is stored.
    value: Json,
    /// What the form shows.
    label: String,
}

/// Something that a report can list, test, group by or add up.
#[derive(SimpleObject)]
struct ReportField {
    /// Such as `amount`, `order.total` or `$department`.
    name: String,
    /// What its form calls it.
    label: String,
    /// What it holds.
    kind: ReportFieldKind,
    /// The values that its form lists.
    options: Vec<ReportOption>,
}

/// One request in a report.
#[derive(SimpleObject)]
struct ReportRow {
    /// The request.
    instance: Instance,
    /// A list with a value for each column. One that the caller may not read is null.
    values: Json,
}

/// The totals of some requests. Decimals are given as text, so that no client rounds them.
#[derive(SimpleObject)]
struct ReportFigures {
    /// What they have in the field `groupBy`. Null where it is not set, and for `overall`.
    value: Option<Json>,
    /// How many they are.
    count: i32,
    /// The exact sum of the numbers in the field `measure`.
    sum: String,
    /// Their average, to ten decimals. Null if there is no number.
    average: Option<String>,
    /// The least of them.
    minimum: Option<String>,
    /// The greatest of them.
    maximum: Option<String>,
}

impl ReportFigures {
    fn new(value: &Value, figures: &reports::Figures) -> Self {
        let text = |number: Decimal| number.normalize().to_string();
        Self {
            value: Some(Json(value.to_json())),
            count: saturated(figures.requests),
            sum: text(figures.sum),
            average: figures.average().map(text),
            minimum: figures.minimum.map(text),
            maximum: figures.maximum.map(text),
        }
    }
}

/// A report's totals, exact and as of now.
#[derive(SimpleObject)]
struct ReportTotals {
    /// Null unless the totals are still being prepared. Then it counts the requests done so far: ask again to go on.
    preparing: Option<i32>,
    /// Of all the requests that pass. Null while preparing.
    overall: Option<ReportFigures>,
    /// In the order of their values: at most 10,000. Empty without `groupBy`, and while preparing.
    groups: Vec<ReportFigures>,
}

#[derive(Default)]
pub(super) struct ReportQueries;

#[Object]
impl ReportQueries {
    /// What every request has, and then the fields of those forms of a process that the caller may see.
    async fn report_fields(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The process's key.")] process: String,
    ) -> Result<Vec<ReportField>> {
        let field = |reports::ReportField { name, label, kind, options }| {
            let options = options.into_iter().map(|(value, label)| ReportOption { value: Json(value), label });
            ReportField { name, label, kind: kind.into(), options: options.collect() }
        };
        Ok(reports::catalogue(caller(context), &process).await?.into_iter().map(field).collect())
    }

    /// The requests that the caller may open, newest first. A page looks at 50,000 at most, and so can be short or
    /// empty although another follows.
    async fn report_rows(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The report.")] report: Report,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<ReportRow>> {
        let found = reports::rows(caller(context), &report.into(), &page_request(first, after)?).await?;
        Ok(Connection::found(found, |row| ReportRow {
            instance: Instance(row.request),
            values: Json(Value::from(row.values).to_json()),
        }))
    }

    /// The totals of the requests that the caller may open, from the values that they may read.
    async fn report_totals(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The report.")] report: Report,
    ) -> Result<ReportTotals> {
        Ok(match reports::totals(caller(context), &report.into()).await? {
            reports::Totals::Ready { overall, groups } => ReportTotals {
                preparing: None,
                overall: Some(ReportFigures::new(&Value::Null, &overall)),
                groups: groups.iter().map(|group| ReportFigures::new(&group.value, &group.figures)).collect(),
            },
            reports::Totals::Preparing { requests } => {
                ReportTotals { preparing: Some(saturated(requests)), overall: None, groups: Vec::new() }
            }
        })
    }
}
