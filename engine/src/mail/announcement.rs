//! Finds the people whom news of a request is for, a page at a time, and queues a mail for each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stepwell_kernel::{Address, Key, Person, RootId, Task, UserId, Waiting};
use stepwell_scripting::Name;

use super::composing::display_name;
use super::{Addressee, Composer, MailKind, Particulars};
use crate::directory::could_be_username;
use crate::store::Rows;
use crate::{Result, Tenant};

const PEOPLE_PER_PAGE: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Announcement {
    pub kind: MailKind,
    pub root: RootId,
    pub task: Option<Key>,
    pub users: Vec<UserId>,
    pub roles: Vec<Name>,
    /// They know already, though their stand-ins do not.
    pub informed: Vec<UserId>,
    /// Who caused it.
    pub by: Option<UserId>,
    /// How many incidents are open, and what this root's says.
    pub incidents: Option<(String, String)>,
    /// The last user of the pages that are done.
    pub reached: UserId,
}

impl Announcement {
    /// So far for nobody.
    pub fn new(kind: MailKind, root: RootId, by: Option<UserId>) -> Self {
        let (users, roles, informed) = Default::default();
        Self { kind, root, task: None, users, roles, informed, by, incidents: None, reached: UserId(0) }
    }

    fn request(&self) -> Address {
        Address { root: self.root, key: Key::ROOT }
    }

    fn task(&self) -> Option<Address> {
        self.task.map(|key| Address { root: self.root, key })
    }

    fn path(&self) -> String {
        match self.task() {
            Some(task) => format!("/tasks/{task}"),
            None if self.kind == MailKind::Incident => format!("/instances/{}", self.request()),
            None => format!("/requests/{}", self.request()),
        }
    }
}

impl Tenant {
    /// Queues one page's mail, and gives what remains to be done.
    pub(super) async fn queue_news(
        &self,
        id: i64,
        news: &Announcement,
        rows: &mut Rows,
    ) -> Result<Option<Announcement>> {
        let task = match news.task() {
            Some(address) => match self.open_task(address).await? {
                None => return Ok(None),
                open => open,
            },
            None => None,
        };
        let page = self.next_page(news).await?;
        let addressees = self.addressees(news, task.as_ref(), &page).await?;
        if !addressees.is_empty()
            && let Some(particulars) = self.particulars(news, task.as_ref()).await?
        {
            let composer = Composer::load(self, news.kind, &addressees).await?;
            for mut mail in composer.compose(id, particulars, addressees).await? {
                mail.letter.instance = Some(news.request().to_string());
                mail.letter.task = news.task().map(|task| task.to_string());
                rows.add_mail(&mail);
            }
        }
        Ok(page.get(PEOPLE_PER_PAGE - 1).map(|&reached| Announcement { reached, ..news.clone() }))
    }

    pub(super) async fn open_task(&self, address: Address) -> Result<Option<Task>> {
        let stored = self.read().await?.task(address).await?.filter(|stored| stored.closing.is_none());
        Ok(stored.and_then(|stored| if let Waiting::Task(task) = stored.wait.what { Some(*task) } else { None }))
    }

    async fn next_page(&self, news: &Announcement) -> Result<Vec<UserId>> {
        let db = self.read().await?;
        let mut users: BTreeSet<UserId> = news.users.iter().copied().filter(|user| *user > news.reached).collect();
        for role in &news.roles {
            if could_be_username(role) {
                users.extend(db.holders_after(role, news.reached, PEOPLE_PER_PAGE).await?);
            }
        }
        Ok(users.into_iter().take(PEOPLE_PER_PAGE).collect())
    }

    /// News of a task is for those who may act on it now, and for their stand-ins, unless four eyes bar them.
    async fn addressees(&self, news: &Announcement, task: Option<&Task>, page: &[UserId]) -> Result<Vec<Addressee>> {
        let ids: Vec<i64> = page.iter().map(|user| user.0).collect();
        let mut found = BTreeMap::new();
        for user in self.read().await?.users_by_id(&ids).await? {
            if !user.enabled || task.is_some_and(|task| !task.admits(&user.person)) {
                continue;
            }
            if task.is_some() {
                for person in self.standing_in_for(user.person.id, self.engine().now()).await? {
                    found.entry(person.id).or_insert(Addressee { person, covering: Some(user.person.clone()) });
                }
            }
            found.insert(user.person.id, Addressee { person: user.person, covering: None });
        }
        let is_wanted = |person: &Person| {
            let is_barred = task.is_some_and(|task| task.excluded.contains(&person.id));
            person.email.is_some() && !is_barred && !news.informed.contains(&person.id)
        };
        Ok(found.into_values().filter(|addressee| is_wanted(&addressee.person)).collect())
    }

    /// Only what everyone who may read the request sees of it: never a variable. Nothing, if it has been deleted.
    async fn particulars(&self, news: &Announcement, task: Option<&Task>) -> Result<Option<Particulars>> {
        let db = self.read().await?;
        let Some((root, _)) = db.root(news.root).await? else { return Ok(None) };
        let view = root.view();
        let process = self.definition(view.definition).await?.header.name.clone();
        let process = process.unwrap_or_else(|| view.process.to_string());
        let text = |name: Option<&Name>| name.map(Name::to_string).unwrap_or_default();
        let (count, message) = news.incidents.clone().unwrap_or_default();
        Ok(Some(Particulars {
            title: view.title.as_ref().map_or_else(|| process.clone(), Name::to_string),
            process,
            number: db.numbers(&[news.root]).await?.remove(&news.root.0).unwrap_or_default(),
            requester: self.name_of(view.initiator).await?,
            by: self.name_of(news.by).await?,
            task: text(task.and_then(|task| task.name.as_ref())),
            due: task.and_then(|task| task.due_at).map(|due_at| self.local_time(due_at)).unwrap_or_default(),
            status: view.status.name().into(),
            outcome: text(view.ending.as_ref().and_then(|ending| ending.outcome.as_ref())),
            count,
            message,
            link: self.engine().public_url().page(&news.path(), &self.row().slug),
            ..Particulars::default()
        }))
    }

    async fn name_of(&self, user: Option<UserId>) -> Result<String> {
        let person: Option<Arc<Person>> = match user {
            Some(id) => self.user(id).await?.map(|user| user.person),
            None => None,
        };
        Ok(person.as_deref().map(display_name).unwrap_or_default())
    }
}
