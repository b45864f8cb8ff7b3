//! Every way in which a commit can write a row. The statements of both databases are made from these.

/// In the order in which they run. One commit never writes the same row in two ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::store) enum Write {
    Root,
    TableRevision,
    TableRow,
    TableClaim,
    DropTableClaim,
    TableTerm,
    DropTableTerm,
    Message,
    SignalReceipt,
    CalledInstance,
    Record,
    DropRecord,
    History,
    Task,
    Inbox,
    DropInbox,
    Reader,
    MovedReader,
    Wait,
    DropWait,
    QueuedJob,
    DropQueuedJob,
    QueuedCall,
    DropQueuedCall,
    Chore,
    DropChore,
    DropClaimedChore,
    DropMessage,
    Mail,
    Attachment,
    DropUpload,
    EmittedEvent,
    Delivery,
    FeedEvent,
    Arrival,
    Notification,
    Batch,
    BatchProgress,
    BatchResult,
    Restart,
    TallyLog,
    DropTallyLog,
    Tally,
}

/// Names of columns are separated by `, `.
pub(super) struct Shape {
    pub table: &'static str,
    /// What identifies a row, after the tenant.
    key: &'static str,
    others: &'static str,
    pub action: Action,
}

pub(super) enum Action {
    /// Fails if the row exists.
    Insert,
    /// Leaves a row that exists as it is.
    Ensure,
    /// In a row that exists, sets these columns.
    Upsert(&'static str),
    /// Likewise, but fails unless the new `revision` is the next after the stored one.
    Swap(&'static str),
    /// In a row that exists, adds to each of the other columns.
    Add,
    Delete,
}

impl Write {
    pub(super) fn shape(self) -> Shape {
        use Action::*;
        let (table, key, others, action) = match self {
            Write::Root => (
                "instances",
                "root, serial",
                "revision, status, definition, process, business_key, idempotency_key, quarantine, state",
                Swap("revision, status, definition, quarantine, state"),
            ),
            Write::CalledInstance => (
                "instances",
                "root, serial",
                "revision, status, definition, process, business_key, caller, state",
                Upsert("status, definition, state"),
            ),
            Write::TableRevision => ("table_revisions", "table_id", "revision, row_count", Swap("revision, row_count")),
            Write::TableRow => ("table_rows", "table_id, row_key", "revision, data", Swap("revision, data")),
            Write::TableClaim => ("table_claims", "table_id, column_name, claim", "", Insert),
            Write::DropTableClaim => ("table_claims", "table_id, column_name, claim", "", Delete),
            Write::TableTerm => ("table_terms", "table_id, term, column_name, row_key", "", Ensure),
            Write::DropTableTerm => ("table_terms", "table_id, term, column_name, row_key", "", Delete),
            Write::Record => ("records", "root, id", "data", Upsert("data")),
            Write::DropRecord => ("records", "root, id", "", Delete),
            Write::History => ("history", "root, revision", "at, actor, events, event_values, api_key", Insert),
            Write::Task => (
                "tasks",
                "root, serial",
                "status, instance, since, due_at, decided_by, decided_at, data",
                Upsert("status, due_at, decided_by, decided_at, data"),
            ),
            Write::Restart => ("restarts", "process, root, revision", "", Ensure),
            Write::TallyLog => ("tally_log", "root, revision", "data", Insert),
            Write::DropTallyLog => ("tally_log", "root, revision", "", Delete),
            Write::Tally => ("tallies", "measure, day, definition, element", "amount, millis", Add),
            Write::Inbox => ("inbox", "audience, since, root, serial", "", Ensure),
            Write::DropInbox => ("inbox", "audience, since, root, serial", "", Delete),
            Write::Reader => ("readers", "audience, root, instance, element", "definition", Ensure),
            Write::MovedReader => ("readers", "audience, root, instance, element", "definition", Upsert("definition")),
            Write::Batch => (
                "batches",
                "id",
                "kind, process, started_at, started_by, api_key, total, plan, choice",
                Upsert("choice"),
            ),
            Write::BatchProgress => (
                "batch_progress",
                "batch",
                "revision, status, ended_at, results",
                Swap("revision, status, ended_at, results"),
            ),
            Write::BatchResult => ("batch_results", "batch, result_group, root", "message", Insert),
            Write::Wait => (
                "waits",
                "root, kind, serial",
                "since, name, correlation_key, business_key, data",
                Upsert("name, correlation_key, business_key, data"),
            ),
            Write::DropWait => ("waits", "root, kind, serial", "", Delete),
            Write::QueuedJob => ("job_queue", "topic, rank, root, serial", "part, definition", Upsert("definition")),
            Write::DropQueuedJob => ("job_queue", "topic, rank, root, serial", "", Delete),
            Write::QueuedCall => ("call_queue", "destination, root, serial", "part", Ensure),
            Write::DropQueuedCall => ("call_queue", "destination, root, serial", "", Delete),
            Write::Chore => ("chores", "lane, subject, serial", "due_at, data", Upsert("due_at, data")),
            Write::DropChore => ("chores", "lane, subject, serial", "", Delete),
            Write::DropClaimedChore => ("chores", "lane, subject, serial, due_at", "", Delete),
            Write::Message => {
                ("messages", "id", "revision, name, route, idempotency_key, data", Swap("revision, route, data"))
            }
            Write::DropMessage => ("messages", "id", "", Delete),
            Write::SignalReceipt => ("signal_receipts", "signal, root", "", Insert),
            Write::Mail => ("mails", "id, serial", "status, created_at, due_at, attempts, error, letter", Ensure),
            Write::Attachment => ("attachments", "root, file", "uploader", Ensure),
            Write::DropUpload => ("uploads", "owner, file", "", Delete),
            Write::EmittedEvent => ("emitted_events", "id", "data", Insert),
            Write::Delivery => ("deliveries", "integration, id", "status, due_at, tries, kind, attempts, body", Insert),
            Write::FeedEvent => ("feed_events", "integration, id", "position, body", Insert),
            Write::Arrival => ("arrivals", "integration, id", "accepted_as, data", Insert),
            Write::Notification => ("notifications", "audience, id", "at, kind, instance, task, parameters", Insert),
        };
        Shape { table, key, others, action }
    }
}

impl Shape {
    pub fn columns(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once("tenant").chain(names(self.key)).chain(names(self.others))
    }

    /// For SQLite: an [`Action::Swap`] that inserts nothing. It takes the same parameters.
    pub fn swap_in_place(&self) -> String {
        let equal = |column: &str| {
            let position = self.columns().position(|each| each == column).unwrap_or_default();
            format!("{column} = ?{}", position + 1)
        };
        let changed = if let Action::Swap(columns) = self.action { columns } else { self.others };
        let is_this_row = listed(std::iter::once("tenant").chain(names(self.key)).map(equal), " AND ");
        let (table, settings) = (self.table, listed(names(changed).map(equal), ", "));
        format!("UPDATE {table} SET {settings} WHERE {is_this_row} AND {} - 1", equal("revision"))
    }

    /// The statement that takes its rows from `source`, for any action but [`Action::Delete`].
    pub fn insert_from(&self, source: &str) -> String {
        let Shape { table, key, .. } = self;
        let update = |columns| {
            let settings = listed(names(columns).map(|column| format!("{column} = excluded.{column}")), ", ");
            format!("ON CONFLICT (tenant, {key}) DO UPDATE SET {settings}")
        };
        let otherwise = match self.action {
            Action::Insert | Action::Delete => String::new(),
            Action::Add => {
                let sums = names(self.others).map(|column| format!("{column} = {table}.{column} + excluded.{column}"));
                format!("ON CONFLICT (tenant, {key}) DO UPDATE SET {}", listed(sums, ", "))
            }
            Action::Ensure => "ON CONFLICT DO NOTHING".into(),
            Action::Upsert(columns) => update(columns),
            Action::Swap(columns) => format!("{} WHERE {table}.revision = excluded.revision - 1", update(columns)),
        };
        format!("INSERT INTO {table} ({}) {source} {otherwise}", listed(self.columns().map(String::from), ", "))
    }
}

fn names(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.split(", ").filter(|name| !name.is_empty())
}

pub(super) fn listed(items: impl Iterator<Item = String>, separator: &str) -> String {
    items.collect::<Vec<_>>().join(separator)
}
