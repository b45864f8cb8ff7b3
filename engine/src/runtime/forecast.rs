//! Runs the kernel's forecast against a tenant's real people and processes.

use std::sync::Arc;

use stepwell_kernel::{Budget, Command, Occasion, Person, Route, forecast};

use super::command::{MAX_ROUNDS_OF_NEEDS, too_many_needs};
use super::facts::Gathered;
use super::{Failure, Halt};
use crate::{Error, Result, Tenant};

impl Tenant {
    pub(crate) async fn forecast(&self, initiator: &Arc<Person>, start: &Command) -> Result<Route> {
        self.require_script_time()?;
        let mut facts = Gathered::new(self.clone());
        for _ in 0..MAX_ROUNDS_OF_NEEDS {
            let (initiator, start, now) = (initiator.clone(), start.clone(), self.engine().now());
            let work = move || {
                let occasion = Occasion { actor: Some(&initiator), on_behalf_of: None, now, budget: Budget::default() };
                let route = forecast(&facts, &start, occasion);
                (facts, route)
            };
            let route;
            (facts, route) = self.engine().runtime().pacing.run(self.share().clone(), true, work).await?;
            match route.map_err(Halt::from) {
                Ok(route) => return Ok(route),
                Err(Halt::Needs(needs)) => {
                    for need in &needs {
                        facts.load(need).await?;
                    }
                }
                Err(Halt::Failed(Failure::Error(error))) => return Err(error),
                Err(Halt::Blocked(block)) => return Err(Error::internal(format!("a forecast was blocked: {block}"))),
                Err(Halt::Failed(other)) => return Err(Error::internal(format!("a forecast failed as {other:?}"))),
            }
        }
        Err(too_many_needs())
    }
}
