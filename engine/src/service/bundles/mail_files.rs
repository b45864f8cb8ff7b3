//! `KIND.LANGUAGE.mail.json`: a tenant's own wording of a mail. Its bodies are lists of lines, which compare well.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use stepwell_model::Resource;

use super::folder::Folder;
use super::{parse, pretty};
use crate::mail::{Language, MailKind, MailText};
use crate::service::deploy::{Change, Subject};
use crate::service::mail::templates;
use crate::store::TenantDb;
use crate::{Account, Error, Result};

pub(super) const ENDING: &str = ".mail.json";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MailFile {
    kind: MailKind,
    language: Language,
    subject: String,
    text: Vec<String>,
    #[serde(default)]
    html: Vec<String>,
}

fn name(kind: MailKind, language: Language) -> String {
    format!("{kind:?}.{}", format!("{language:?}").to_lowercase())
}

pub(super) async fn export(db: &TenantDb, folder: &mut Folder) -> Result<()> {
    for kind in MailKind::WITH_TEMPLATES {
        for language in Language::ALL {
            if let Some(MailText { subject, text, html }) = db.mail_template(kind, language).await? {
                let lines = |body: &str| body.split('\n').map(str::to_owned).collect();
                let file = MailFile { kind, language, subject, text: lines(&text), html: lines(&html) };
                folder.add("mail", &name(kind, language), ENDING, pretty(&file)?);
            }
        }
    }
    Ok(())
}

/// A template that differs from the tenant's.
#[derive(Clone)]
pub(super) struct Wording {
    pub kind: MailKind,
    pub language: Language,
    pub source: MailText,
    is_new: bool,
}

impl Wording {
    pub fn change(&self) -> Change {
        Change::new(Subject::MailTemplate, &name(self.kind, self.language), self.is_new)
    }
}

pub(super) async fn changed(account: &Account, files: &[Resource]) -> Result<Vec<Wording>> {
    let (db, mut seen, mut changed) = (account.tenant.read().await?, BTreeSet::new(), Vec::new());
    for file in files {
        let MailFile { kind, language, subject, text, html } = parse(file)?;
        if !seen.insert((kind, language)) {
            return Err(Error::invalid(&file.name, "another file has the same kind and language"));
        }
        let source = MailText { subject, text: text.join("\n"), html: html.join("\n") };
        let old = db.mail_template(kind, language).await?;
        if old.as_ref() != Some(&source) {
            templates::check(account, kind, language, source.clone()).await.map_err(|error| match error {
                Error::InvalidInput(_) => Error::invalid(&file.name, error.to_string()),
                other => other,
            })?;
            changed.push(Wording { kind, language, source, is_new: old.is_none() });
        }
    }
    Ok(changed)
}
