//! The work that a plan cancels or moves.

use std::collections::BTreeSet;

use super::Move;
use super::new_work::stand_of;
use crate::Key;
use crate::migration::NoteKind;
use crate::migration::checking::Leg;
use crate::state::Tree;
use crate::step::{Attempt, Run};

impl Run<'_> {
    /// Takes away what the plan cancels or moves. It closes as the source says, with its listeners.
    pub(super) fn withdraw(&mut self, moving: &mut Move) -> Attempt {
        let Leg { moves, cancels, pairs, .. } = moving.leg;
        if moves.is_empty() && cancels.is_empty() {
            return Ok(());
        }
        let mut joins_left = BTreeSet::new();
        let mut keys = self.own_tokens(moving.instance, |token| token.is_position() && token.item.is_none())?;
        self.hand_over_from_joins(moving, &mut keys)?;
        for key in keys {
            let Some(token) = self.tree.find(key)? else { continue };
            let (element, flow) = (token.element.clone(), token.waiting_on_flow());
            let came_from =
                flow.and_then(|flow| pairs.source.find_flow(flow)).map(|flow| &pairs.source.flow(flow).from);
            let is_cancelled = [flow, came_from].into_iter().flatten().any(|id| cancels.contains(id));
            match flow.and_then(|flow| moves.get(flow)).or(moves.get(&element).filter(|_| !is_cancelled)) {
                Some(&spot) => {
                    // The tokens at one join go on as one.
                    let as_one = flow.is_some_and(|flow| !moves.contains_key(flow));
                    let scope = self.take_token(&mut moving.surgery, key)?;
                    if !as_one || joins_left.insert((scope, element.clone())) {
                        moving.landings.push((scope, spot));
                    }
                    self.note(NoteKind::Moved, element);
                }
                None if is_cancelled || cancels.contains(&element) => {
                    self.take_token(&mut moving.surgery, key)?;
                    self.note(NoteKind::Cancelled, element);
                }
                None => {}
            }
        }
        Ok(())
    }

    /// Where branches become a sequence, a token that is moved from the removed join would only begin again the work
    /// that is cancelled to make way for it. That work goes on instead, and is taken out of `keys`.
    fn hand_over_from_joins(&mut self, moving: &mut Move, keys: &mut Vec<Key>) -> Attempt {
        let Leg { moves, cancels, pairs, new_order, .. } = moving.leg;
        for key in keys.clone() {
            let Some(token) = self.tree.find(key)? else { continue };
            let spot = token.waiting_on_flow().and_then(|flow| moves.get(flow));
            let Some(spot) = spot.filter(|_| pairs.pair(&token.element).is_none()) else { continue };
            let (onward, mut open) = (new_order.ahead(&[spot.node(&pairs.target)]), Vec::new());
            for other in self.tree.children(token.owner())? {
                let stand = stand_of(&pairs.source, other).filter(|stand| pairs.node(stand.at).is_some());
                let old = stand.map(|stand| stand.branch()).filter(|&old| cancels.contains(&pairs.source.node(old).id));
                let new = old.and_then(|old| pairs.namesake(old)).filter(|&new| onward.has(new));
                open.extend(new.map(|new| (other.key, new)));
            }
            let later = new_order.after(&Vec::from_iter(open.iter().map(|&(_, node)| node)));
            open.retain(|&(_, node)| !later.has(node));
            if !open.is_empty() {
                self.take_token(&mut moving.surgery, key)?;
                keys.retain(|key| open.iter().all(|(spared, _)| spared != key));
            }
        }
        Ok(())
    }
}
