//! Importing users from CSV.

use async_graphql::{Context, Enum, InputObject, Object, SimpleObject};
use base64::prelude::{BASE64_STANDARD, Engine};
use stepwell_engine::service::user_import::{self, Change, Report, Upload};
use stepwell_engine::{Error, Result};

use super::caller;

/// A CSV or XLSX file with a `username` column, and any of `name`, `email`, `roles`, `manager`, `department` and `enabled`.
#[derive(InputObject)]
struct ImportUsersInput {
    /// The file's bytes, in Base64. Give this or `text`.
    base64: Option<String>,
    /// The encoding of those bytes, such as `GBK` or `windows-1252`. Not needed for UTF-8, or with a byte order mark.
    encoding: Option<String>,
    /// The file's text, such as cells that were copied from a spreadsheet.
    text: Option<String>,
}

impl ImportUsersInput {
    fn upload(self) -> Result<Upload> {
        upload(self.base64, self.encoding, self.text)
    }
}

pub(super) fn upload(base64: Option<String>, encoding: Option<String>, text: Option<String>) -> Result<Upload> {
    match (base64, text) {
        (None, Some(text)) => Ok(Upload { bytes: text.into_bytes(), encoding: None }),
        (Some(mut base64), None) => {
            base64.retain(|character| !character.is_ascii_whitespace());
            let bytes = BASE64_STANDARD.decode(base64).map_err(|cause| Error::invalid("base64", cause.to_string()))?;
            Ok(Upload { bytes, encoding })
        }
        _ => Err(Error::invalid("", "Give either `base64` or `text`.")),
    }
}

/// What an import does with a user.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "Change")]
enum ImportChange {
    /// They are new, and cannot sign in until they are given a password.
    Created,
    /// Something about them differs.
    Updated,
    /// They are already as the file has them.
    Unchanged,
}

/// A user as an import leaves them.
#[derive(SimpleObject)]
struct ImportedUser {
    /// The line on which their row begins.
    line: u64,
    /// What is done.
    change: ImportChange,
    /// What they sign in with.
    username: String,
    /// Their name.
    name: Option<String>,
    /// Their email address.
    email: Option<String>,
    /// All of their roles.
    roles: Vec<String>,
    /// Their manager's username.
    manager: Option<String>,
    /// Their department's path.
    department: Option<String>,
    /// Whether they are enabled.
    enabled: bool,
}

/// Something wrong in one row.
#[derive(SimpleObject)]
struct ImportError {
    /// The line on which the row begins, counted from 1.
    line: u64,
    /// The column at fault, by its usual name.
    column: Option<&'static str>,
    /// What is wrong, and what to do.
    message: String,
}

/// What an import did, or would do.
#[derive(SimpleObject)]
struct UserImport {
    /// How many users are new.
    created: usize,
    /// How many users change.
    updated: usize,
    /// How many are already as the file has them.
    unchanged: usize,
    /// The good rows, in the file's order.
    users: Vec<ImportedUser>,
    /// What is wrong with the other rows. While there is anything here, nothing can be imported.
    errors: Vec<ImportError>,
    /// The roles that are created.
    new_roles: Vec<String>,
    /// The paths of the departments that are created.
    new_departments: Vec<String>,
    /// The headings that are not understood. Their columns are left out.
    ignored_columns: Vec<String>,
}

impl From<Report> for UserImport {
    fn from(report: Report) -> Self {
        let [created, updated, unchanged] =
            [Change::Created, Change::Updated, Change::Unchanged].map(|change| report.count(change));
        let Report { users, errors, new_roles, new_departments, ignored_columns } = report;
        let users = users.into_iter().map(|user| ImportedUser {
            name: user.name().map(Into::into),
            email: user.email().map(Into::into),
            enabled: user.is_enabled(),
            line: user.line,
            change: user.change.into(),
            username: user.username,
            roles: user.roles,
            manager: user.manager,
            department: user.department,
        });
        let errors = errors.into_iter().map(|error| ImportError {
            line: error.line,
            column: error.column,
            message: error.message,
        });
        let (users, errors) = (users.collect(), errors.collect());
        Self { created, updated, unchanged, users, errors, new_roles, new_departments, ignored_columns }
    }
}

#[derive(Default)]
pub(super) struct ImportQueries;

#[Object]
impl ImportQueries {
    /// What `importUsers` would do with a file, and what is wrong with it. Administrators only.
    async fn preview_user_import(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The file.")] input: ImportUsersInput,
    ) -> Result<UserImport> {
        Ok(user_import::preview(caller(context), input.upload()?).await?.into())
    }
}

#[derive(Default)]
pub(super) struct ImportMutations;

#[Object]
impl ImportMutations {
    /// Creates and updates the users in a file. If any row is wrong it fails, and changes nothing. Administrators only.
    async fn import_users(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The file.")] input: ImportUsersInput,
    ) -> Result<UserImport> {
        Ok(user_import::apply(caller(context), input.upload()?).await?.into())
    }
}
