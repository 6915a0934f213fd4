//! What a sub-tool has to work with.

use contract::x1::{Call, Failure, ListTasks, MAX_BATCH, Task};
use worker::Outbox;

use super::{github_mirror, portal_sse};
use crate::config::Targets;

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub targets: &'a Targets,
    pub outbox: &'a Outbox,
    pub memory: &'a Memory,
}

/// What sub-tools remember so as to save calls. None of it is needed for them to be right.
#[derive(Debug, Default)]
pub(super) struct Memory {
    pub lookout: portal_sse::Lookout,
    pub copies: github_mirror::Copies,
}

impl<'a> Context<'a> {
    /// Makes one call to the hub.
    pub async fn ask<C: Call>(self, request: &C) -> Result<C::Answer, Failure> {
        self.outbox.client().call(request).await.map_err(Failure::timeout)
    }

    pub fn tasks(self) -> TaskPages<'a> {
        TaskPages { context: self, request: Some(ListTasks::default()) }
    }
}

/// Every task that the hub has, with one page in memory at a time.
pub(super) struct TaskPages<'a> {
    context: Context<'a>,
    request: Option<ListTasks>,
}

impl TaskPages<'_> {
    pub async fn next(&mut self) -> Result<Option<Vec<Task>>, Failure> {
        let Some(request) = self.request.take() else { return Ok(None) };
        let page = self.context.outbox.tasks(&request).await.map_err(Failure::timeout)?;
        self.request =
            page.get(MAX_BATCH - 1).map(|last| ListTasks { after: Some(last.fingerprint) });
        Ok(Some(page))
    }
}
