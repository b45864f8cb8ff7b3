//! What a tenant and its users have chosen about mail.

use std::collections::HashMap;

use jiff::Timestamp;
use stepwell_kernel::UserId;

use super::codec::{decode, encode};
use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::{incident_alerts, mail_settings, mail_templates, preferences};
use crate::clock::instant;
use crate::mail::{Language, MailKind, MailSettings, MailText, Preferences};

impl TenantDb {
    pub(crate) async fn mail_settings(&self) -> Result<MailSettings> {
        let row = mail_settings::table.find(self.tenant).select(mail_settings::settings);
        let stored = query!(self, |connection| row.first::<Vec<u8>>(connection)).optional()?;
        stored.map_or_else(|| Ok(MailSettings::default()), |stored| decode(&stored))
    }

    pub(crate) async fn set_mail_settings(&self, new: &MailSettings) -> Result<()> {
        use mail_settings::{settings, table, tenant};
        let new = encode(new);
        let insertion = insert_into(table).values((tenant.eq(self.tenant), settings.eq(&new)));
        query!(self, |connection| insertion
            .on_conflict(tenant)
            .do_update()
            .set(settings.eq(&new))
            .execute(connection))?;
        Ok(())
    }

    /// The tenant's own, if it has one.
    pub(crate) async fn mail_template(&self, kind: MailKind, language: Language) -> Result<Option<MailText>> {
        let row = mail_templates::table.find((self.tenant, kind as i16, language as i16));
        let stored = query!(self, |connection| row.select(mail_templates::template).first::<Vec<u8>>(connection));
        stored.optional()?.map(|stored| decode(&stored)).transpose()
    }

    /// Nothing brings the built-in one back.
    pub(crate) async fn set_mail_template(&self, of: (MailKind, Language), new: Option<&MailText>) -> Result<()> {
        use mail_templates::{kind, language, table, template, tenant};
        let key = (self.tenant, of.0 as i16, of.1 as i16);
        query!(self, |connection| delete(table.find(key)).execute(connection))?;
        if let Some(new) = new {
            let row = (tenant.eq(key.0), kind.eq(key.1), language.eq(key.2), template.eq(encode(new)));
            query!(self, |connection| insert_into(table).values(row).execute(connection))?;
        }
        Ok(())
    }

    /// Of those among these users who have chosen anything.
    pub(crate) async fn preferences(&self, users: Vec<UserId>) -> Result<HashMap<UserId, Preferences>> {
        let rows = look_up!(self, users.iter().map(|user| parts![user.0]) => (i64, Vec<u8>),
            SELECT (preferences::user_id, preferences::choices), FROM preferences WHERE "user_id = $1")?;
        rows.into_iter().map(|(user, choices)| Ok((UserId(user), decode(&choices)?))).collect()
    }

    pub(crate) async fn preferences_of(&self, user: UserId) -> Result<Preferences> {
        Ok(self.preferences(vec![user]).await?.remove(&user).unwrap_or_default())
    }

    pub(crate) async fn set_preferences(&self, user: UserId, new: &Preferences) -> Result<()> {
        use preferences::{choices, table, tenant, user_id};
        let new = encode(new);
        let insertion = insert_into(table).values((tenant.eq(self.tenant), user_id.eq(user.0), choices.eq(&new)));
        let upsert = insertion.on_conflict((tenant, user_id)).do_update().set(choices.eq(&new));
        query!(self, |connection| upsert.execute(connection))?;
        Ok(())
    }

    pub(crate) async fn incidents_told_at(&self) -> Result<Option<Timestamp>> {
        let row = incident_alerts::table.find(self.tenant).select(incident_alerts::told_at);
        Ok(query!(self, |connection| row.first::<i64>(connection)).optional()?.map(instant))
    }

    /// Whether the caller is the one to tell the administrators, who were last told at `last`.
    pub(crate) async fn claim_incident_alert(&self, last: Option<Timestamp>, now: Timestamp) -> Result<bool> {
        use incident_alerts::{table, tenant, told_at};
        let told = told_at.eq(now.as_microsecond());
        let changed = match last {
            Some(last) => {
                let row = table.find(self.tenant).filter(told_at.eq(last.as_microsecond()));
                query!(self, |connection| update(row).set(told).execute(connection))?
            }
            None => {
                let insertion = insert_into(table).values((tenant.eq(self.tenant), told));
                query!(self, |connection| insertion.on_conflict_do_nothing().execute(connection))?
            }
        };
        Ok(changed == 1)
    }
}
