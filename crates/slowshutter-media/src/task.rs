use std::ops::Deref;
use std::sync::Mutex;

use slowshutter::SharpZone;
use slowshutter_model::Sharp;

use crate::input::{self, Decoder};
use crate::threads::Pools;
use crate::{Error, Job, Message, Observer, Result, av, memory, picture};

/// A job while it runs, with its threads, its frames' memory and its observer.
pub(crate) struct Task<'a> {
    job: &'a Job,
    pub pools: Pools,
    observer: &'a dyn Observer,
    said: Mutex<Vec<Message>>,
}

impl<'a> Task<'a> {
    pub fn perform<T>(job: &'a Job, observer: &'a dyn Observer, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        av::clear_log();
        job.settings.check(job.feature)?;
        let task = Pools::new(&job.settings).map(|pools| Self { job, pools, observer, said: Mutex::default() });
        task.and_then(|task| work(&task)).map_err(memory::explain)
    }

    pub fn open_input(&self) -> Result<Box<dyn Decoder>> {
        input::open(&self.input, &self.settings, &self.pools, self)
    }

    pub fn sharp_zone(&self) -> Result<SharpZone> {
        Ok(match &self.settings.sharp {
            None => SharpZone::None,
            Some(Sharp::Radial(radial)) => SharpZone::Radial(*radial),
            Some(Sharp::Subject(point)) => SharpZone::Subject(*point),
            Some(Sharp::Mask(path)) => SharpZone::Mask(self.pools.compute(|| picture::load_mask(path))?),
        })
    }

    pub fn say(&self, note: impl Into<Message>) {
        self.note(&note.into());
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }
}

impl Deref for Task<'_> {
    type Target = Job;

    fn deref(&self) -> &Job {
        self.job
    }
}

impl Observer for Task<'_> {
    fn note(&self, note: &Message) {
        if let Some(mut said) = self.said.lock().ok().filter(|said| !said.contains(note)) {
            said.push(note.clone());
            self.observer.note(note);
        }
    }

    fn progress(&self, done: f64, total: Option<f64>) {
        self.observer.progress(done, total);
    }

    fn is_cancelled(&self) -> bool {
        self.observer.is_cancelled()
    }
}
