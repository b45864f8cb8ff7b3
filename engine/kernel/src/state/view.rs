//! The questions that those outside the kernel can ask of a state.

use stepwell_scripting::{Fields, Name};

use super::*;

impl State {
    /// The root, or a called instance that is still running.
    pub fn instance(&self, key: Key) -> Result<Option<InstanceView>, Need> {
        Ok(self.find(key)?.filter(|token| token.is_instance()).map(|token| token.to_instance(self.header())))
    }

    pub fn wait(&self, key: Key) -> Result<Option<Wait>, Need> {
        Ok(self.find(key)?.and_then(Token::to_wait))
    }

    /// All that an instance and those it called are waiting for: by kind, tasks first, then oldest first. Where the
    /// head [has spilled](Head::has_spilled) this needs every part, so page through stored rows instead.
    pub fn waits(&self, instance: Key) -> Result<Vec<Wait>, Need> {
        if self.find(instance)?.is_none() {
            return Ok(Vec::new());
        }
        let mut waits: Vec<_> = self.subtree(instance)?.into_iter().filter_map(Token::to_wait).collect();
        waits.sort_by_key(|wait| (wait.what.kind(), wait.key));
        Ok(waits)
    }

    /// The values of those variables of an [`InstanceView`] that are wanted.
    pub fn read(&self, variables: &Variables, wanted: impl Fn(&Name) -> bool) -> Result<Fields, Need> {
        let slots = variables.0.iter().filter(|(name, _)| wanted(name));
        slots.map(|(name, slot)| Ok((name.clone(), self.resolve(slot)?))).collect()
    }

    /// The wanted variables as an open wait sees them, locals included. Nothing, once it has closed.
    pub fn read_at(&self, wait: Key, wanted: impl Fn(&Name) -> bool) -> Result<Fields, Need> {
        if self.find(wait)?.is_none() {
            return Ok(Fields::new());
        }
        self.variables(wait, self.names_in_sight(wait)?.iter().filter(|name| wanted(name)))
    }

    /// The wanted variables of the activity that owns an open wait.
    pub fn read_locals_at(&self, wait: Key, wanted: impl Fn(&Name) -> bool) -> Result<Fields, Need> {
        let Some(wait) = self.find(wait)? else { return Ok(Fields::new()) };
        self.read(&self.token(wait.owner())?.variables, wanted)
    }

    /// The flows on which tokens wait at the same join as this one, in the same run of its scope.
    pub fn filled_inputs(&self, join: Key) -> Result<Vec<Name>, Need> {
        Tree::filled_inputs(self, join)
    }
}

impl Token {
    pub(crate) fn to_wait(&self) -> Option<Wait> {
        let Token { key, instance, definition, since, .. } = *self;
        Some(Wait { what: self.waiting()?.clone(), key, instance, definition, element: self.element.clone(), since })
    }

    pub(crate) fn to_instance(&self, header: &Header) -> InstanceView {
        let instance = self.instance_data();
        InstanceView {
            key: self.key,
            caller: instance.caller,
            definition: self.definition,
            process: self.element.clone(),
            business_key: instance.business_key.clone(),
            initiator: instance.initiator,
            started_at: self.since,
            status: instance.ending.as_ref().map_or(header.live_status(), |ending| ending.status),
            ending: instance.ending.clone(),
            variables: self.variables.clone(),
            title: instance.title.clone(),
        }
    }

    pub(crate) fn waiting_on_flow(&self) -> Option<&Name> {
        match self.waiting() {
            Some(Waiting::Join { flow }) => Some(flow),
            _ => None,
        }
    }
}
