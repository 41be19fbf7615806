use std::collections::VecDeque;
use std::thread::{self, JoinHandle};

/// Runs a few jobs at once, such as the files of a sequence, and gives their results in order.
pub(crate) struct Workers<T> {
    running: VecDeque<JoinHandle<T>>,
    most: usize,
}

impl<T: Send + 'static> Workers<T> {
    pub fn new(most: usize) -> Self {
        Self { running: VecDeque::new(), most }
    }

    /// One job for each thread, while their frames of so many `bytes` take under a gigabyte.
    pub fn for_frames(threads: usize, bytes: usize) -> Self {
        Self::new(threads.min(1_000_000_000 / bytes).max(1))
    }

    pub fn is_full(&self) -> bool {
        self.running.len() >= self.most
    }

    pub fn start(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        self.running.push_back(thread::spawn(job));
    }

    /// Waits for the oldest job.
    pub fn finish_one(&mut self) -> Option<T> {
        self.running.pop_front().map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

/// No job outlives this, so none writes into a folder that is being removed.
impl<T> Drop for Workers<T> {
    fn drop(&mut self) {
        self.running.drain(..).for_each(|job| drop(job.join()));
    }
}
