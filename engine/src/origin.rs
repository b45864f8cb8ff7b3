//! Which request, and which tenant, the running code works for. The log adds both to every line.
//!
//! A span would do the same, but is formatted at every request, and nearly none of those log anything.

use std::cell::Cell;
use std::sync::Arc;

use crate::TenantId;

tokio::task_local! {
    static CURRENT: Origin;
}

#[derive(Clone, Default)]
pub struct Origin {
    request: Option<Arc<str>>,
    tenant: Cell<Option<TenantId>>,
}

impl Origin {
    pub fn of_request(id: Arc<str>) -> Self {
        Self { request: Some(id), ..Self::default() }
    }

    /// For work that no request waits for.
    pub(crate) fn of_tenant(tenant: TenantId) -> Self {
        Self { request: None, tenant: Cell::new(Some(tenant)) }
    }

    pub fn current() -> Self {
        CURRENT.try_with(Self::clone).unwrap_or_default()
    }

    /// Makes it the current one while `work` runs.
    pub fn scope<Work: Future>(self, work: Work) -> impl Future<Output = Work::Output> {
        CURRENT.scope(self, work)
    }

    /// A request belongs to the first tenant that it reaches, which is its caller's.
    pub(crate) fn note_tenant(tenant: TenantId) {
        let _ = CURRENT.try_with(|origin| origin.tenant.set(origin.tenant.get().or(Some(tenant))));
    }

    pub fn request(&self) -> Option<&str> {
        self.request.as_deref()
    }

    pub fn tenant(&self) -> Option<TenantId> {
        self.tenant.get()
    }
}
