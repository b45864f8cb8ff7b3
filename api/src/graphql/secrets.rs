//! Secrets.

use async_graphql::{Context, InputObject, Object};
use stepwell_engine::service::secrets;
use stepwell_engine::{Result, store};

use super::caller;
use super::paging::{Connection, page_request};
use super::scalars::DateTime;
use super::users::User;

struct Secret(store::Secret);

/// A value that HTTP steps can send, and that nobody can read.
#[Object]
impl Secret {
    /// What a step calls it, as in `${secrets.NAME}`.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// The only places to which it is sent, each as scheme, host and port.
    async fn hosts(&self) -> &[String] {
        &self.0.hosts
    }

    /// When it was last set.
    async fn updated_at(&self) -> DateTime {
        DateTime(self.0.updated_at)
    }

    /// Who last set it.
    async fn updated_by(&self, context: &Context<'_>) -> Result<Option<User>> {
        User::mentioned(context, Some(self.0.updated_by)).await
    }
}

/// A secret, whole.
#[derive(InputObject)]
struct SetSecretInput {
    /// A letter, then letters, digits or `_`.
    name: String,
    /// Blanks around it are dropped.
    #[graphql(secret)]
    value: String,
    /// Where it may be sent: `api.example.com` for HTTPS, or in full, as in `http://example.com:8080`.
    hosts: Vec<String>,
}

#[derive(Default)]
pub(super) struct SecretQueries;

#[Object]
impl SecretQueries {
    /// The tenant's secrets by name, without their values. For those who design any process.
    async fn secrets(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Secret>> {
        let page = secrets::list(caller(context), &page_request(first, after)?).await?;
        Ok(Connection::new(page, |secret| secret.name.clone(), Secret))
    }
}

#[derive(Default)]
pub(super) struct SecretMutations;

#[Object]
impl SecretMutations {
    /// Creates or replaces a secret. The next attempt of every call uses it. Administrators only.
    async fn set_secret(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The secret.")] input: SetSecretInput,
    ) -> Result<Secret> {
        secrets::set(caller(context), &input.name, &input.value, &input.hosts).await.map(Secret)
    }

    /// Deletes a secret. Calls that need it then raise incidents. Administrators only.
    async fn delete_secret(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Its name.")] name: String,
    ) -> Result<Secret> {
        secrets::delete(caller(context), &name).await.map(Secret)
    }
}
