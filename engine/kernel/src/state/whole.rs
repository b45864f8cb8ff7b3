//! Flat passes over all of a root's tokens. They follow no links and run no model, so they work on a damaged tree too.

use jiff::Timestamp;

use super::*;
use crate::{Event, EventKind, InstanceChange, WaitChange};

impl Head {
    /// The waits that are stored in the head itself.
    pub fn own_waits(&self) -> impl Iterator<Item = Wait> {
        self.part.0.iter().filter_map(Token::to_wait)
    }
}

impl State {
    pub fn all_waits(&self) -> Result<Vec<Wait>, Need> {
        Ok(self.all_tokens()?.filter_map(Token::to_wait).collect())
    }

    /// The root, and the called instances that are in the state.
    pub fn all_instances(&self) -> Result<Vec<InstanceView>, Need> {
        let instances = self.all_tokens()?.filter(|token| token.is_instance());
        Ok(instances.map(|token| token.to_instance(self.header())).collect())
    }

    /// Cancels the root without running any listener. It is the last resort for one on which a step panics.
    pub fn abandon(&self, now: Timestamp, reason: &str) -> Result<Changes, Need> {
        let header = Header { next_serial: self.header().next_serial, ..Header::default() };
        let ending = Ending { status: Status::Cancelled, at: now, end: None, outcome: None, reason: reason.into() };
        let (mut part, mut instances, mut history) = (Part::default(), Vec::new(), Vec::new());
        for token in self.all_tokens()?.filter(|token| token.is_instance() && token.instance_data().ending.is_none()) {
            let mut token = Token { children: Vec::new(), ..token.clone() };
            token.instance_data_mut().ending = Some(ending.clone());
            instances.push(InstanceChange { is_new: false, instance: token.to_instance(&header) });
            let cancelled = Event::new(EventKind::InstanceCancelled, token.key, None);
            history.push(Event { value: Some(reason.into()), ..cancelled });
            part.0.extend(Some(token).filter(|token| token.key == Key::ROOT));
        }
        Ok(Changes {
            parts: self.parts.keys().map(|&id| (id, None)).collect(),
            waits: self.all_waits()?.into_iter().map(WaitChange::Withdrawn).collect(),
            instances,
            history,
            ..Changes::none(Arc::new(Head { header, part }))
        })
    }

    pub(crate) fn all_tokens(&self) -> Result<impl Iterator<Item = &Token>, Need> {
        if !self.has_all_parts {
            return Err(Need::AllParts);
        }
        Ok(self.head.part.0.iter().chain(self.parts.values().flat_map(|part| &part.0)))
    }
}
