//! The dashboard.

use async_graphql::{Context, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::service::{figures, processes};
use stepwell_scripting::Name;

use super::caller;
use super::processes::Process;
use super::scalars::saturated;

pub(super) fn count(figure: i64) -> i32 {
    saturated(figure.try_into().unwrap_or_default())
}

/// How processes are doing. A called instance counts under its own process, and a restarted one at each of its ends.
#[derive(SimpleObject)]
struct Dashboard {
    /// The instances that are running or suspended now.
    running: i32,
    /// The open tasks that are past their due time.
    overdue_tasks: i32,
    /// The open incidents.
    incidents: i32,
    /// Every day of the period, oldest first.
    days: Vec<DayFigures>,
    /// The processes that have anything to show, by key.
    processes: Vec<ProcessFigures>,
}

/// The instances that started and ended on one day.
#[derive(SimpleObject)]
struct DayFigures {
    /// The day in the tenant's time zone, such as `2030-01-31`.
    date: String,
    /// How many started.
    started: i32,
    /// How many completed.
    completed: i32,
    /// How many a terminate end cut short.
    terminated: i32,
    /// How many were cancelled.
    cancelled: i32,
}

/// The instances of one process, in all its versions.
#[derive(SimpleObject)]
struct ProcessFigures {
    /// Its latest version.
    process: Process,
    /// How many are running or suspended now.
    running: i32,
    /// Their open incidents.
    incidents: i32,
    /// How many started in the period.
    started: i32,
    /// How many ended in the period, in any way.
    ended: i32,
    /// How long those took, from start to end.
    average_seconds: Option<f64>,
}

/// The waits at one element of one version.
#[derive(SimpleObject)]
pub(super) struct StepFigures {
    /// The element's id.
    element_id: String,
    /// The tasks, jobs and other waits that are open now.
    open: i32,
    /// The open incidents.
    incidents: i32,
    /// The waits that ended in the period. An event that never came is not counted.
    finished: i32,
    /// How long those lasted.
    average_seconds: Option<f64>,
}

impl From<(Name, figures::StepFigures)> for StepFigures {
    fn from((element, step): (Name, figures::StepFigures)) -> Self {
        Self {
            element_id: element.to_string(),
            open: count(step.open),
            incidents: count(step.incidents),
            finished: count(step.finished.count),
            average_seconds: step.finished.average_seconds(),
        }
    }
}

#[derive(Default)]
pub(super) struct FigureQueries;

#[Object]
impl FigureQueries {
    /// Figures over the processes that the caller may view.
    async fn dashboard(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only the process with this key.")] process: Option<String>,
        #[graphql(desc = "The period, which ends today: 1 to 366 days.", default = 30)] days: i32,
    ) -> Result<Dashboard> {
        let board = figures::dashboard(caller(context), process.as_deref(), days).await?;
        let mut by_process = Vec::new();
        for (key, figures) in board.processes {
            by_process.extend(processes::find(caller(context), &key, None).await?.map(|latest| ProcessFigures {
                process: Process(latest),
                running: count(figures.running),
                incidents: count(figures.incidents),
                started: count(figures.started),
                ended: count(figures.ended.count),
                average_seconds: figures.ended.average_seconds(),
            }));
        }
        let days = board.days.into_iter().map(|(date, figures)| DayFigures {
            date: date.to_string(),
            started: count(figures.started),
            completed: count(figures.completed),
            terminated: count(figures.terminated),
            cancelled: count(figures.cancelled),
        });
        Ok(Dashboard {
            running: count(board.total.running),
            overdue_tasks: count(board.overdue_tasks),
            incidents: count(board.total.incidents),
            days: days.collect(),
            processes: by_process,
        })
    }
}
