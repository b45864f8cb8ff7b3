//! Reading and exporting the log of administrative acts.

use futures_util::{Stream, stream};
use serde_json::json;

use super::names;
use super::policy::{Action, permit};
use crate::store::{Act, AuditEntry, AuditFilter};
use crate::{Caller, MAX_PAGE_ITEMS, Page, PageRequest, Result, Tenant};

/// With the byte order mark by which spreadsheets know UTF-8.
const HEADER: &str = "\u{feff}id,at,actor_id,actor,action,subject,forced,detail,api_key_id\r\n";

/// Newest first.
pub async fn list(caller: &Caller, filter: AuditFilter, request: &PageRequest<i64>) -> Result<Page<AuditEntry>> {
    page(&permit(caller, Action::ReadAudit)?.tenant, &checked(filter)?, request).await
}

/// The whole list as CSV, a page at a time. An export is itself recorded.
pub async fn export(caller: &Caller, filter: AuditFilter) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
    let (account, filter) = (permit(caller, Action::ReadAudit)?, checked(filter)?);
    let (tenant, now) = (account.tenant.clone(), account.tenant.engine().now());
    let AuditFilter { actor, api_key, action, subject, forced, since, before } = &filter;
    let (actor, api_key) = (actor.map(|actor| actor.0), api_key.map(|key| key.0));
    let detail = json!({ "actor": actor, "apiKey": api_key, "action": action, "subject": subject, "forced": forced, "since": since, "before": before });
    let act = Act::new(account.person().id, "audit.exported", &tenant.row().slug).with(detail);
    tenant.write(async move |db| db.record(act, now).await).await?;
    Ok(stream::try_unfold(Some(PageRequest { first: MAX_PAGE_ITEMS, after: None }), move |request| {
        let (tenant, filter) = (tenant.clone(), filter.clone());
        async move {
            let Some(request) = request else { return Ok(None) };
            let Page { items, has_more } = page(&tenant, &filter, &request).await?;
            let text = as_csv(&tenant, if request.after.is_none() { HEADER } else { "" }, &items).await?;
            Ok(Some((text, has_more.then(|| PageRequest { after: items.last().map(|entry| entry.id), ..request }))))
        }
    }))
}

fn checked(filter: AuditFilter) -> Result<AuditFilter> {
    let action = names::optional("action", filter.action, names::display_name)?.map(|action| action.to_lowercase());
    Ok(AuditFilter { action, subject: names::optional("subject", filter.subject, names::file_name)?, ..filter })
}

async fn page(tenant: &Tenant, filter: &AuditFilter, request: &PageRequest<i64>) -> Result<Page<AuditEntry>> {
    let page = tenant.read().await?.audit_entries(filter, request).await?;
    tenant.preload_users(page.items.iter().filter_map(|entry| entry.act.actor).collect::<Vec<_>>()).await?;
    Ok(page)
}

async fn as_csv(tenant: &Tenant, header: &str, entries: &[AuditEntry]) -> Result<Vec<u8>> {
    let mut text = Vec::from(header);
    for AuditEntry { id, at, act, api_key } in entries {
        let actor = match act.actor {
            Some(actor) => tenant.user(actor).await?,
            None => None,
        };
        let cells = [
            id.to_string(),
            at.to_string(),
            act.actor.filter(|actor| actor.0 > 0).map(|actor| actor.0.to_string()).unwrap_or_default(),
            actor.map(|actor| actor.person.username.to_string()).unwrap_or_default(),
            act.action.clone(),
            act.subject.clone(),
            act.forced.to_string(),
            act.detail.to_string(),
            api_key.map(|key| key.0.to_string()).unwrap_or_default(),
        ];
        text.extend(cells.map(|cell| quoted(inert(&cell))).join(",").bytes().chain(*b"\r\n"));
    }
    Ok(text)
}

fn quoted(cell: String) -> String {
    if cell.contains([',', '"', '\r', '\n']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}

/// Puts `'` wherever a formula could begin. A spreadsheet that expects another separator begins a cell after each of those.
fn inert(text: &str) -> String {
    let (mut inert, mut may_begin_cell) = (String::with_capacity(text.len()), true);
    for character in text.chars() {
        if may_begin_cell && "=+-@＝＋－＠".contains(character) {
            inert.push('\'');
        }
        let is_padding = character.is_whitespace() || character == '"';
        may_begin_cell = ",;\t\r\n".contains(character) || (may_begin_cell && is_padding);
        inert.push(character);
    }
    inert
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn no_cell_begins_a_formula_whatever_the_separator() {
        assert_eq!(inert("=1+1"), "'=1+1");
        assert_eq!(inert(" \t@SUM(A1)"), " \t'@SUM(A1)");
        assert_eq!(inert("a;\"-2+3\";＝4"), "a;\"'-2+3\";'＝4");
        assert_eq!(inert("2030-01-31 a@b.c x=1"), "2030-01-31 a@b.c x=1");
    }
}
