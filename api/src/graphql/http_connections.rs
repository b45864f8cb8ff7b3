//! The connections through which HTTP steps call.

use async_graphql::{Context, Enum, InputObject, Object};
use stepwell_engine::service::http_connections;
use stepwell_engine::{Result, store};

use super::caller;
use super::paging::{Connection, page_request};
use super::scalars::DateTime;
use super::users::User;

/// How a connection proves who is calling.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "store::Authentication")]
enum HttpAuthentication {
    /// It gives only a base URL.
    None,
    /// A username and a password.
    Basic,
    /// A fixed token.
    Bearer,
    /// A token that is fetched with a client's id and secret, and kept until it expires.
    #[graphql(name = "OAUTH2")]
    Oauth2,
}

struct HttpConnection(store::HttpConnection);

/// A server that HTTP steps call, and the credentials for it. Its secret cannot be read.
#[Object]
impl HttpConnection {
    /// What a step's `connection` names.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// Every call through it lies under this URL.
    async fn base_url(&self) -> &str {
        &self.0.settings.base_url
    }

    /// The kind of its credentials.
    async fn authentication(&self) -> HttpAuthentication {
        self.0.settings.authentication.into()
    }

    /// The username, or the OAuth2 client's id.
    async fn username(&self) -> Option<&str> {
        self.0.settings.username.as_deref()
    }

    /// Where OAuth2 tokens come from.
    async fn token_url(&self) -> Option<&str> {
        self.0.settings.token_url.as_deref()
    }

    /// The OAuth2 scopes, separated by blanks.
    async fn scope(&self) -> Option<&str> {
        self.0.settings.scope.as_deref()
    }

    /// The OAuth2 audience.
    async fn audience(&self) -> Option<&str> {
        self.0.settings.audience.as_deref()
    }

    /// Whether the client's id and secret go in the token request's body, and not in its header.
    async fn credentials_in_body(&self) -> bool {
        self.0.settings.credentials_in_body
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

/// A connection, whole.
#[derive(InputObject)]
struct SetHttpConnectionInput {
    /// What steps will name.
    name: String,
    /// Such as `https://erp.example.com/api`.
    base_url: String,
    /// The kind of its credentials.
    authentication: HttpAuthentication,
    /// The username, or the OAuth2 client's id.
    username: Option<String>,
    /// The password, token or client secret. Left out, it is kept, unless a URL or `authentication` changes.
    #[graphql(secret)]
    secret: Option<String>,
    /// Where OAuth2 tokens come from.
    token_url: Option<String>,
    /// The OAuth2 scopes, separated by blanks.
    scope: Option<String>,
    /// The OAuth2 audience, for servers that want one.
    audience: Option<String>,
    /// Sends the client's id and secret in the token request's body, and not in its header.
    credentials_in_body: Option<bool>,
}

#[derive(Default)]
pub(super) struct HttpConnectionQueries;

#[Object]
impl HttpConnectionQueries {
    /// The tenant's connections, by name. For those who design any process.
    async fn http_connections(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<HttpConnection>> {
        let page = http_connections::list(caller(context), &page_request(first, after)?).await?;
        Ok(Connection::new(page, |connection| connection.name.clone(), HttpConnection))
    }
}

#[derive(Default)]
pub(super) struct HttpConnectionMutations;

#[Object]
impl HttpConnectionMutations {
    /// Creates or replaces a connection. The next attempt of every call uses it. Administrators only.
    async fn set_http_connection(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The connection.")] input: SetHttpConnectionInput,
    ) -> Result<HttpConnection> {
        let settings = store::ConnectionSettings {
            base_url: input.base_url,
            authentication: input.authentication.into(),
            username: input.username,
            token_url: input.token_url,
            scope: input.scope,
            audience: input.audience,
            credentials_in_body: input.credentials_in_body.unwrap_or_default(),
        };
        http_connections::set(caller(context), &input.name, settings, input.secret.as_deref()).await.map(HttpConnection)
    }

    /// Deletes a connection. Calls through it then raise incidents. Administrators only.
    async fn delete_http_connection(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Its name.")] name: String,
    ) -> Result<HttpConnection> {
        http_connections::delete(caller(context), &name).await.map(HttpConnection)
    }
}
