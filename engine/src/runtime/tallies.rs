//! What one step adds to the dashboard's figures.

use jiff::Timestamp;
use stepwell_kernel::{
    Changes, DefinitionId, InstanceChange, InstanceView, Key, Need, State, Status, Wait, WaitChange, Waiting,
};
use stepwell_scripting::Name;

use crate::store::{CALLED, Day, Measure, Tally};

struct Counter {
    now: Timestamp,
    today: Day,
    additions: Vec<Tally>,
}

pub(super) fn additions(before: &State, changes: &Changes, now: Timestamp, today: Day) -> Result<Vec<Tally>, Need> {
    let mut counter = Counter { now, today, additions: Vec::new() };
    for change in &changes.instances {
        let old = if change.is_new { None } else { before.instance(change.instance.key)? };
        counter.stored(change, old.as_ref());
        counter.instance(change, old.is_some_and(|old| old.ending.is_none()));
    }
    for change in &changes.waits {
        match change {
            WaitChange::Opened(wait) => counter.open(wait, 1),
            WaitChange::Changed(wait) => {
                let has_moved = |old: &Wait| (old.definition, &old.element) != (wait.definition, &wait.element);
                if let Some(old) = before.wait(wait.key)?.filter(has_moved) {
                    counter.open(&old, -1);
                    counter.open(wait, 1);
                }
            }
            WaitChange::Fulfilled(wait) => counter.closed(wait, true),
            WaitChange::Withdrawn(wait) => counter.closed(wait, false),
        }
    }
    Ok(counter.additions)
}

impl Counter {
    /// These totals are also the counts of lists, so they follow every change of an instance's status or version.
    fn stored(&mut self, InstanceChange { is_new, instance }: &InstanceChange, old: Option<&InstanceView>) {
        let place = |view: &InstanceView| (Measure::keeping(view.status), view.definition);
        let (was, is) = (old.map(place), place(instance));
        let had_left_the_state = !is_new && old.is_none() && instance.ending.is_some();
        if was == Some(is) || had_left_the_state {
            return;
        }
        let element = if instance.key == Key::ROOT { Name::default() } else { Name::from(CALLED) };
        self.additions.extend(was.map(|(measure, definition)| gauge(measure, definition, &element, -1)));
        self.additions.push(gauge(is.0, is.1, &element, 1));
    }

    fn instance(&mut self, InstanceChange { is_new, instance }: &InstanceChange, was_live: bool) {
        let whole = Name::default();
        if *is_new {
            self.count(Measure::Started, instance.definition, &whole, self.now);
        }
        let ended_as = match instance.status {
            _ if !is_new && !was_live => return,
            Status::Running | Status::Suspended => return,
            Status::Completed => Measure::Completed,
            Status::Terminated => Measure::Terminated,
            Status::Cancelled => Measure::Cancelled,
        };
        self.count(ended_as, instance.definition, &whole, instance.started_at);
    }

    fn open(&mut self, wait: &Wait, amount: i64) {
        let measure = match &wait.what {
            Waiting::Timer(timer) if timer.duty.is_some() => return,
            Waiting::Incident(_) => Measure::Incidents,
            _ => Measure::Waiting,
        };
        self.additions.push(gauge(measure, wait.definition, &wait.element, amount));
    }

    /// An event that never came held nothing up, since something else ended the wait.
    fn closed(&mut self, wait: &Wait, is_fulfilled: bool) {
        self.open(wait, -1);
        let took_time = match &wait.what {
            Waiting::Task(_) | Waiting::Job(_) | Waiting::Join { .. } => true,
            Waiting::Timer(timer) => is_fulfilled && timer.duty.is_none(),
            Waiting::Incident(_) => false,
            _ => is_fulfilled,
        };
        if took_time {
            self.count(Measure::StepsFinished, wait.definition, &wait.element, wait.since);
        }
    }

    fn count(&mut self, measure: Measure, definition: DefinitionId, element: &Name, since: Timestamp) {
        let millis = (self.now.as_millisecond() - since.as_millisecond()).max(0);
        self.additions.push(Tally { day: self.today, millis, ..gauge(measure, definition, element, 1) });
    }
}

fn gauge(measure: Measure, definition: DefinitionId, element: &Name, amount: i64) -> Tally {
    Tally { measure, day: Day::NOW, definition, element: element.clone(), amount, millis: 0 }
}
