//! A job's threads. All work on pixels is done by one pool, which never waits for the threads that read and write.

use std::collections::VecDeque;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use rayon::{ThreadPool, ThreadPoolBuilder};
use slowshutter::FramePool;

use crate::{Error, ErrorKind, Result, Settings};

/// The threads and the frames' memory that all parts of a job share.
#[derive(Clone)]
pub(crate) struct Pools {
    threads: Arc<ThreadPool>,
    pub frames: FramePool,
}

pub(crate) fn cannot_start(why: impl Display) -> Error {
    Error::new(ErrorKind::Failed, format!("too little memory, or too many threads, to start another: {why}"))
}

impl Pools {
    pub fn new(settings: &Settings) -> Result<Self> {
        let count =
            settings.threads.map_or_else(|| thread::available_parallelism().map_or(1, usize::from), |own| own.get());
        let threads = ThreadPoolBuilder::new().num_threads(count).build().map_err(cannot_start)?;
        Ok(Self { threads: Arc::new(threads), frames: FramePool::default() })
    }

    pub fn thread_count(&self) -> usize {
        self.threads.current_num_threads()
    }

    /// Does `work` on the job's threads. It must not wait for a queue, or for [`Workers`].
    pub fn compute<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.threads.install(work)
    }
}

/// Runs a few pieces of work at once, such as the files of a sequence, and gives their results in order.
pub(crate) struct Workers<T> {
    threads: Arc<ThreadPool>,
    running: VecDeque<Receiver<thread::Result<T>>>,
    most: usize,
}

impl<T: Send + 'static> Workers<T> {
    /// One piece for each thread, while their frames of so many `bytes` take under a gigabyte.
    pub fn for_frames(pools: &Pools, bytes: usize) -> Self {
        let most = pools.thread_count().min(1_000_000_000 / bytes).max(1);
        Self { threads: pools.threads.clone(), running: VecDeque::new(), most }
    }

    pub fn is_full(&self) -> bool {
        self.running.len() >= self.most
    }

    pub fn start(&mut self, work: impl FnOnce() -> T + Send + 'static) {
        let (sender, result) = mpsc::channel();
        self.threads.spawn_fifo(move || drop(sender.send(catch_unwind(AssertUnwindSafe(work)))));
        self.running.push_back(result);
    }

    /// Waits for the oldest piece.
    pub fn finish_one(&mut self) -> Option<T> {
        self.running.pop_front()?.recv().ok().map(|result| result.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

/// No work outlives this, so none writes into a folder that is being removed.
impl<T> Drop for Workers<T> {
    fn drop(&mut self) {
        self.running.drain(..).for_each(|result| drop(result.recv()));
    }
}
