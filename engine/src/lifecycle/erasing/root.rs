//! Erases a person, or all data, from one root.
//!
//! What must go is worked out from the history, so that is rewritten last, and from its end: an erasure that is cut
//! short finds again the source of every copy that is left.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use stepwell_kernel::erasure::{Erasure, Survey};
use stepwell_kernel::{
    Command, DefinitionId, Event, EventKind, InstanceView, Key, RootId, State, UserId, Wait, Waiting,
};
use stepwell_model::PersonalVariable;
use stepwell_scripting::{Name, Value};

use super::Slice;
use crate::runtime::{Failure, Halt, Order};
use crate::store::Part::{Bytes, Number, Text};
use crate::store::{AttachedFile, Closing, Layout, LooseRow, Root, Walk};
use crate::{Deployed, Error, Result, Tenant};

pub(super) static INSTANCES: Layout = Layout {
    table: "instances",
    key: &[Number("root"), Number("serial")],
    others: &[Text("business_key"), Text("idempotency_key"), Bytes("state")],
};
pub(super) static RECORDS: Layout =
    Layout { table: "records", key: &[Number("root"), Number("id")], others: &[Bytes("data")] };
pub(super) static TASKS: Layout =
    Layout { table: "tasks", key: &[Number("root"), Number("serial")], others: &[Bytes("data")] };
pub(super) static HISTORY: Layout = Layout {
    table: "history",
    key: &[Number("root"), Number("revision")],
    others: &[Number("actor"), Bytes("events"), Bytes("event_values")],
};

/// The latest versions count too, so that a mark also holds for the instances from before it was made.
async fn models_of(tenant: &Tenant, root: RootId) -> Result<Vec<Arc<Deployed>>> {
    let (versions, mut models) = (tenant.read().await?.versions_within(root).await?, Vec::new());
    for version in versions {
        models.push(tenant.definition(DefinitionId(version)).await?);
    }
    Ok(models)
}

/// Each process with each variable that it marks.
pub(crate) async fn marks_in(tenant: &Tenant, root: RootId) -> Result<BTreeSet<(String, PersonalVariable)>> {
    let mut marks = BTreeSet::new();
    for model in models_of(tenant, root).await? {
        let own = model.definition.process().personal_variables();
        marks.extend(own.into_iter().map(|mark| (model.header.key.clone(), mark)));
    }
    Ok(marks)
}

impl Slice {
    /// Says whether there was anything to erase.
    pub(super) async fn erase_root(&self, root: Root) -> Result<bool> {
        let (tenant, id, view) = (&self.tenant, root.id, root.view());
        let person = self.erasure.identity.as_ref().map(|identity| identity.id);
        if view.ending.is_none() && (person.is_none() || self.erasure.cancels_requests && view.initiator == person) {
            self.cancel(id).await?;
        }
        let files = tenant.read().await?.attached_files(id).await?;
        let (erasure, written_rows) = self.survey(id, view.initiator, &files).await?;
        if erasure.removes_data() {
            let (erasure_id, secrets) = (self.erasure.id, Vec::from_iter(erasure.secrets.iter().cloned()));
            tenant.write(async move |db| db.note_erased_root(erasure_id, id, &secrets).await).await?;
        }
        self.erase_written_rows(&erasure, written_rows).await?;
        let erasure = Arc::new(erasure);
        let changes = [
            self.obey(id, Command::Erase(erasure.clone())).await?,
            self.erase_instances(id, &erasure).await?,
            self.erase_tasks(id, &erasure).await?,
            self.erase_history(id, &erasure).await?,
            self.erase_files(id, &erasure, files).await?,
        ];
        tenant.uncache(id).await?;
        Ok(changes.contains(&true))
    }

    async fn cancel(&self, root: RootId) -> Result<()> {
        let reason = Some(String::from("its data is being erased"));
        match self.obey(root, Command::Cancel { instance: Key::ROOT, reason }).await {
            // It has ended meanwhile.
            Ok(_) | Err(Error::Conflict(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Says whether the command had anything to act on.
    async fn obey(&self, root: RootId, command: Command) -> Result<bool> {
        let decide = |_: &Root, _: &State| -> Result<Order, Halt> { Ok(command.clone().into()) };
        match self.tenant.run(root, None, &decide).await {
            Ok(_) => Ok(true),
            Err(Failure::Error(Error::NotFound(_))) => Ok(false),
            Err(Failure::Error(error)) => Err(error),
            Err(_) => Ok(false),
        }
    }

    /// Also gives the events by which the root wrote rows of tables.
    async fn survey(
        &self,
        root: RootId,
        initiator: Option<UserId>,
        files: &[AttachedFile],
    ) -> Result<(Erasure, Vec<Event>)> {
        const CHAPTERS_PER_READ: usize = 64;
        let identity = self.erasure.identity.as_ref();
        let marks = marks_in(&self.tenant, root).await?.into_iter().map(|(_, mark)| mark).collect();
        let (mut survey, mut written_rows) = (Survey::new(identity, initiator, marks), Vec::new());
        let (db, mut revision) = (self.tenant.read().await?, Some(0));
        while let Some(first) = revision {
            let chapters = db.chapters(root, first, CHAPTERS_PER_READ).await?.collect::<Result<Vec<_>>>()?;
            revision = chapters.get(CHAPTERS_PER_READ - 1).map(|last| last.revision + 1);
            for chapter in chapters {
                chapter.events.iter().for_each(|event| survey.note(chapter.actor, event));
                written_rows.extend(chapter.events.into_iter().filter(|event| event.kind == EventKind::RowWritten));
            }
        }
        let theirs = files.iter().filter(|file| identity.is_none_or(|identity| identity.id == file.uploader));
        Ok((survey.finish(theirs.map(|file| (file.id.as_str().into(), file.name.clone())).collect()), written_rows))
    }

    /// Says whether any row changed.
    async fn rework(&self, mut walk: Walk, edit: &mut (dyn FnMut(&mut LooseRow) -> Result<()> + Send)) -> Result<bool> {
        let mut has_changed = false;
        while !walk.is_over {
            let mut page = self.tenant.read().await?.next_rows(&walk).await?;
            page.iter_mut().try_for_each(&mut *edit)?;
            has_changed |= page.iter().any(LooseRow::is_changed);
            self.tenant.put_back(&mut walk, page).await?;
        }
        Ok(has_changed)
    }

    /// The keys that they are found by, and the called instances that have left the state, with their large values.
    async fn erase_instances(&self, RootId(root): RootId, erasure: &Erasure) -> Result<bool> {
        let mut names = BTreeMap::<i64, Name>::new();
        let mut edit = |row: &mut LooseRow| {
            row.edit_text("business_key", |key| erasure.label(Some(key)).map(|key| key.to_string()));
            let is_harmless = |key: &&str| !erasure.removes_data() && !erasure.eraser.may_change(key);
            row.edit_text("idempotency_key", |key| Some(key).filter(is_harmless).map(String::from));
            if row.number("serial") == Some(0) {
                return Ok(());
            }
            row.edit_record("state", |view: &mut InstanceView| {
                names.extend(view.variables.spilled().map(|(name, id)| (-id.0.cast_signed(), name.clone())));
                *view = erasure.instance(view);
            })
        };
        let has_changed = self.rework(INSTANCES.walk().between("root", root, root), &mut edit).await?;
        let mut edit = |row: &mut LooseRow| {
            let name = row.number("id").and_then(|id| names.get(&id)).cloned().unwrap_or_default();
            row.edit_record("data", |value: &mut Value| *value = erasure.variable(&name, value))
        };
        let values = RECORDS.walk().between("root", root, root).between("id", -i64::MAX, -1);
        Ok(self.rework(values, &mut edit).await? || has_changed)
    }

    /// The open ones follow the state. A name that is the model's own quotes nothing.
    async fn erase_tasks(&self, root: RootId, erasure: &Erasure) -> Result<bool> {
        let models = models_of(&self.tenant, root).await?;
        let is_fixed = |element: &Name, name: &str| {
            let mut definitions = models.iter().map(|model| &model.definition);
            definitions.any(|it| it.find_node(element).is_some_and(|node| it.node(node).name.as_deref() == Some(name)))
        };
        let mut edit = |row: &mut LooseRow| {
            row.edit_record("data", |(wait, closing): &mut (Wait, Option<Closing>)| {
                if let (Waiting::Task(task), Some(_)) = (&mut wait.what, closing)
                    && !task.name.as_deref().is_some_and(|name| is_fixed(&wait.element, name))
                {
                    task.name = erasure.label(task.name.as_deref());
                }
            })
        };
        self.rework(TASKS.walk().between("root", root.0, root.0), &mut edit).await
    }

    async fn erase_history(&self, RootId(root): RootId, erasure: &Erasure) -> Result<bool> {
        let mut edit = |row: &mut LooseRow| {
            let actor = row.number("actor").map(UserId);
            row.edit_events(|event| erasure.event(actor, event))
        };
        self.rework(HISTORY.walk().between("root", root, root).backwards(), &mut edit).await
    }

    async fn erase_files(&self, RootId(root): RootId, erasure: &Erasure, files: Vec<AttachedFile>) -> Result<bool> {
        let mut has_changed = false;
        for AttachedFile { id, name, .. } in files {
            let new_name = erasure.eraser.text(&name);
            if erasure.files.contains(id.as_str()) {
                self.tenant.write(async move |db| db.remove_attachment(root, &id).await).await?;
            } else if new_name != name {
                self.tenant.write(async move |db| db.rename_file(&id, &new_name).await).await?;
            } else {
                continue;
            }
            has_changed = true;
        }
        Ok(has_changed)
    }
}
