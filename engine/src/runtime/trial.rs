//! Asks the real kernel whether it would accept a command, and stores nothing.

use stepwell_kernel::{Budget, Command, Need, Occasion, Person, State, Stop, step};

use super::command::{MAX_ROUNDS_OF_NEEDS, too_many_needs};
use super::facts::Gathered;
use crate::store::Root;
use crate::{Result, Tenant};

impl Tenant {
    pub(crate) async fn would_accept(&self, root: &Root, actor: &Person, command: &Command) -> Result<bool> {
        let (mut facts, now) = (Gathered::new(self.clone()), self.engine().now());
        for _ in 0..MAX_ROUNDS_OF_NEEDS {
            let occasion = Occasion { actor: Some(actor), on_behalf_of: None, now, budget: Budget::default() };
            let attempt = |state: &State| match step(&facts, state, command, occasion) {
                Err(Stop::Needs(needs)) => {
                    needs.iter().find(|need| is_record(need)).cloned().map_or(Ok(Err(needs)), Err)
                }
                outcome => Ok(Ok(outcome.is_ok())),
            };
            match self.inspect(root, attempt).await? {
                Ok(is_accepted) => return Ok(is_accepted),
                Err(needs) => {
                    for need in &needs {
                        facts.load(need).await?;
                    }
                }
            }
        }
        Err(too_many_needs())
    }
}

fn is_record(need: &Need) -> bool {
    matches!(need, Need::Part(_) | Need::AllParts | Need::Value(_))
}
