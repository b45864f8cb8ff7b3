//! Who a request is from.

use actix_web::HttpRequest;
use stepwell_engine::{Caller, Result};

use super::State;
use super::graphql::bearer_token;

/// Names the user for whom an API key acts. Not every client can put a name of any script in a header, so it is
/// percent-decoded.
pub(crate) const USER_HEADER: &str = "stepwell-user";

impl State {
    pub(super) async fn caller(&self, request: &HttpRequest) -> Result<Caller> {
        let caller = self.engine.authenticate(bearer_token(request)).await?;
        let Some(user) = request.headers().get(USER_HEADER) else { return Ok(caller) };
        Box::pin(caller.acting_for(&percent_encoding::percent_decode(user.as_bytes()).decode_utf8_lossy())).await
    }
}
