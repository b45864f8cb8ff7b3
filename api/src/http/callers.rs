//! Who a request is from.

use actix_web::HttpRequest;
use stepwell_engine::{Caller, Result};

use super::State;
use super::graphql::bearer_token;

/// Names the user for whom an API key acts. Not every client can put a name of any script in a header, so it is
/// percent-decoded.
pub(crate) const USER_HEADER: &str = "stepwell-user";

impl State {
    /// Counts the request against their tenant's rate.
    pub(super) async fn caller(&self, request: &HttpRequest) -> Result<Caller> {
        let caller = self.identify(bearer_token(request), acted_for(request).as_deref()).await?;
        caller.admit_request().map(|()| caller)
    }

    pub(super) async fn identify(&self, token: Option<&str>, acted_for: Option<&str>) -> Result<Caller> {
        let caller = self.engine.authenticate(token).await?;
        let Some(user) = acted_for else { return Ok(caller) };
        Box::pin(caller.acting_for(user)).await
    }
}

pub(super) fn acted_for(request: &HttpRequest) -> Option<String> {
    let user = request.headers().get(USER_HEADER)?;
    Some(percent_encoding::percent_decode(user.as_bytes()).decode_utf8_lossy().into_owned())
}
