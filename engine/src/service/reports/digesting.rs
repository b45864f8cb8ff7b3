//! Reads all the roots of a process for a total: from digests where they hold, and else from the roots themselves.
//!
//! What is read from roots is digested for the next time, so no command does anything for reports. An ended root changes
//! only when it is restarted, which leaves a row. Live roots are always read afresh.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use jiff::SignedDuration;
use stepwell_kernel::RootId;

use super::FieldKind;
use super::block::{Block, packed};
use super::catalogue::whole_catalogue;
use super::fields::Field;
use super::sieve::Sieve;
use crate::store::{Column, Digest, Members, Root};
use crate::{Result, Tenant, made_at};

const ROOTS_PER_DIGEST: usize = 1024;
/// A digest is made again once so many of the roots that it left out have ended.
const MAX_ROOTS_ENDED_SINCE: usize = 32;
/// Beside those that the report asks for.
const MAX_SPARE_FIELDS: usize = 60;
/// For one request. The next goes on where it stopped.
const MAX_DIGESTING_TIME: Duration = Duration::from_secs(3);
/// A root's id is drawn before it is stored, by its node's clock. For so long, one may yet appear among those digested.
const SETTLING_TIME: SignedDuration = SignedDuration::from_mins(10);

/// The roots with `after < id <= last`.
type Stretch = (i64, i64);

pub(super) struct Digestion {
    tenant: Tenant,
    process: String,
    fields: Vec<Field>,
    /// What is still to be read.
    rest: Stretch,
    digests: VecDeque<Digest>,
    /// Read before any root, so that a restart in between outdates what is digested.
    restarts: Vec<i64>,
    /// The fields that other reports are likely to ask for.
    spare_fields: Option<Vec<String>>,
    /// The digests that have been found to have settled.
    settled: Vec<i64>,
    digesting_time: Duration,
}

impl Digestion {
    pub async fn new(sieve: &Sieve) -> Result<Self> {
        let db = sieve.tenant.read().await?;
        Ok(Digestion {
            tenant: sieve.tenant.clone(),
            process: sieve.process.clone(),
            fields: sieve.fields.clone(),
            rest: sieve.stretch(),
            digests: db.digests(&sieve.process).await?.into(),
            restarts: db.restarted_roots(&sieve.process).await?,
            spare_fields: None,
            settled: Vec::new(),
            digesting_time: Duration::ZERO,
        })
    }

    pub fn is_out_of_time(&self) -> bool {
        self.digesting_time > MAX_DIGESTING_TIME
    }

    /// The next roots, of which those in the stretch count. The stretches follow each other with no gap.
    pub async fn next(&mut self) -> Result<Option<(Block, Stretch)>> {
        let (after, last) = self.rest;
        if after >= last {
            return self.note_settled().await.map(|()| None);
        }
        while self.digests.front().is_some_and(|digest| digest.last_root <= after) {
            self.digests.pop_front();
        }
        let (block, reached) = match self.digests.front().copied().filter(|digest| digest.after_root < last) {
            Some(digest) if digest.after_root <= after => {
                self.digests.pop_front();
                match self.read_digest(&digest).await? {
                    Some(block) => (block, digest.last_root),
                    None => self.renew(&digest).await?,
                }
            }
            Some(digest) => self.read_roots((after, digest.after_root), true).await?,
            None => self.read_roots((after, last), false).await?,
        };
        self.rest.0 = reached.max(after);
        Ok(Some((block, (after, reached.min(last)))))
    }

    fn restarts_in(&self, (after, last): Stretch) -> i64 {
        let up_to = |id: i64| self.restarts.partition_point(|&root| root <= id) as i64;
        up_to(last) - up_to(after)
    }

    /// Nothing, if it is outdated or lacks a field.
    async fn read_digest(&mut self, digest: &Digest) -> Result<Option<Block>> {
        let stretch = (digest.after_root, digest.last_root);
        if digest.restarts != self.restarts_in(stretch) || !self.misses_no_root(digest).await? {
            return Ok(None);
        }
        let names: Vec<String> = self.fields.iter().map(|field| field.name.clone()).collect();
        let db = self.tenant.read().await?;
        let Some((Members { ended, live }, columns)) = db.digest_columns(digest.id, &names).await? else {
            return Ok(None);
        };
        let mut block = Block { roots: ended, columns };
        if !live.is_empty() {
            let ids: Vec<RootId> = live.into_iter().map(RootId).collect();
            let rows = db.root_rows(&ids).await?;
            let roots: Vec<Root> = rows.into_iter().map(|row| Ok(row.decode()?.0)).collect::<Result<_>>()?;
            if roots.iter().filter(|root| has_ended(root)).count() >= MAX_ROOTS_ENDED_SINCE {
                return Ok(None);
            }
            block.add_roots(&self.tenant, &self.fields, &roots).await?;
        }
        Ok(Some(block))
    }

    async fn misses_no_root(&mut self, digest: &Digest) -> Result<bool> {
        let settles_at = made_at(digest.last_root).as_microsecond() + SETTLING_TIME.as_micros() as i64;
        if digest.counted_at >= settles_at {
            return Ok(true);
        }
        let (now, stretch) = (self.now(), (digest.after_root, digest.last_root));
        let is_whole = self.tenant.read().await?.count_roots_between(&self.process, stretch).await? == digest.roots;
        if is_whole && now >= settles_at {
            self.settled.push(digest.id);
        }
        Ok(is_whole)
    }

    async fn note_settled(&mut self) -> Result<()> {
        let (process, ids, now) = (self.process.clone(), std::mem::take(&mut self.settled), self.now());
        if ids.is_empty() {
            return Ok(());
        }
        self.tenant.write(async move |db| db.note_digests_counted(&process, ids, now).await).await
    }

    fn now(&self) -> i64 {
        self.tenant.engine().now().as_microsecond()
    }

    /// The new digest keeps the fields of the old, so that two reports do not undo each other's work.
    async fn renew(&mut self, digest: &Digest) -> Result<(Block, i64)> {
        let kept = self.tenant.read().await?.digested_fields(digest.id).await?;
        let mut spare = self.take_spare_fields().await?;
        for name in kept {
            if !spare.contains(&name) {
                spare.insert(0, name);
            }
        }
        self.spare_fields = Some(spare);
        self.read_roots((digest.after_root, digest.last_root), true).await
    }

    /// Free text is left out, since it is large and seldom totalled.
    async fn take_spare_fields(&mut self) -> Result<Vec<String>> {
        if let Some(known) = self.spare_fields.take() {
            return Ok(known);
        }
        let fields = whole_catalogue(&self.tenant, &self.process).await?;
        Ok(fields.into_iter().filter(|field| field.kind != FieldKind::Text).map(|field| field.name).collect())
    }

    /// The first roots of a stretch, and how far they reach. The newest few of a process are not worth a digest yet.
    async fn read_roots(&mut self, (after, last): Stretch, is_closed: bool) -> Result<(Block, i64)> {
        let (began, counted_at) = (Instant::now(), self.now());
        let roots = self.tenant.read().await?.roots_between(&self.process, (after, last), ROOTS_PER_DIGEST).await?;
        let full_at = roots.get(ROOTS_PER_DIGEST - 1).map(|root| root.id.0);
        if full_at.is_none() && !is_closed {
            let mut block = Block::new(&self.fields);
            block.add_roots(&self.tenant, &self.fields, &roots).await?;
            return Ok((block, last));
        }
        let (last_root, id) = (full_at.unwrap_or(last), self.tenant.engine().next_id());
        let restarts = self.restarts_in((after, last_root));
        let digest = Digest { id, after_root: after, last_root, roots: roots.len() as i64, restarts, counted_at };
        let (ended, live): (Vec<Root>, Vec<Root>) = roots.into_iter().partition(has_ended);
        let mut block = self.digest(digest, &ended, &live).await?;
        block.add_roots(&self.tenant, &self.fields, &live).await?;
        self.digesting_time += began.elapsed();
        Ok((block, last_root))
    }

    /// Stores the digest, and gives the report's own fields of it.
    async fn digest(&mut self, digest: Digest, ended: &[Root], live: &[Root]) -> Result<Block> {
        let (spare, mut fields) = (self.take_spare_fields().await?, self.fields.clone());
        let unasked = |name: &&String| self.fields.iter().all(|field| field.name != **name);
        fields.extend(spare.iter().filter(unasked).filter_map(|it| Field::named("", it).ok()).take(MAX_SPARE_FIELDS));
        self.spare_fields = Some(spare);
        let mut block = Block::new(&fields);
        block.add_roots(&self.tenant, &fields, ended).await?;
        let columns: Vec<(String, Column)> =
            fields.into_iter().zip(&block.columns).map(|(field, column)| (field.name, packed(column))).collect();
        let members = Members { ended: block.roots.clone(), live: live.iter().map(|root| root.id.0).collect() };
        let process = self.process.clone();
        self.tenant.write(async move |db| db.put_digest(&process, &digest, &members, &columns).await).await?;
        block.columns.truncate(self.fields.len());
        Ok(block)
    }
}

fn has_ended(root: &Root) -> bool {
    root.head.status().has_ended()
}
