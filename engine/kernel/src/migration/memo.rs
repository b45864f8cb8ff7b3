//! Answers that all the roots of a batch share. Each is a pure function of its question, so this changes no result.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// Past this many, further questions are worked out each time.
const MAX_REMEMBERED_ANSWERS: usize = 10_000;

#[derive(Debug)]
pub(crate) struct Memo<Question, Answer>(Mutex<BTreeMap<Question, Answer>>);

impl<Question, Answer> Default for Memo<Question, Answer> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<Question: Ord, Answer: Clone> Memo<Question, Answer> {
    pub fn answer(&self, question: Question, work_out: impl FnOnce(&Question) -> Answer) -> Answer {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = known().get(&question) {
            return answer.clone();
        }
        let (answer, mut known) = (work_out(&question), known());
        if known.len() < MAX_REMEMBERED_ANSWERS {
            known.insert(question, answer.clone());
        }
        answer
    }
}
