//! Decoding, the effect and encoding, each on its own thread, joined by short queues.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use slowshutter::{FrameBuf, Span, Time};

use crate::clip::Clip;
use crate::effect::{self, Outlet, Running};
use crate::input::{self, Carried, Damage, Event, Source};
use crate::output::{Sink, Staging, Target};
use crate::timing::{Timing, nothing_in_range};
use crate::{Effect, Error, ErrorKind, Job, Observer, Result, render, still};

enum Read {
    Event(Event),
    End(Option<Damage>),
}

enum Write {
    Picture(FrameBuf, Span),
    Carried(Carried),
    Finish,
}

impl Job {
    /// Does the job. The output appears under its name only when it is whole.
    pub fn run(&self, observer: &dyn Observer) -> Result<()> {
        self.on_its_threads(|| match &self.effect {
            Effect::Still(still) => still::run(self, still, &Target::of(self)?, observer),
            _ => self.run_on_clip(Target::of(self)?, observer),
        })
    }

    fn run_on_clip(&self, target: Target, observer: &dyn Observer) -> Result<()> {
        let mut source = input::open(self, observer)?;
        let clip = source.clip().clone();
        if let Some(settings) = render::settings(self, &clip, observer)? {
            return render::run(self, settings, &target, &*source, observer);
        }
        let timing = Timing::new(self, &clip, target.needs_even_times(), observer)?;
        let staging = Staging::new(self, &target, &clip, timing)?;
        let mut started = effect::start(self, timing, &clip)?;
        started.direct(&mut *source)?;
        let sink = target.create(self, &staging, &*source, timing, observer)?;

        let stop = Arc::new(OnceLock::new());
        let events = start_reading(source, stop.clone());
        let damage = thread::scope(|scope| {
            let ((to_writer, writes), (to_effect, spares)) = (mpsc::sync_channel(3), mpsc::channel());
            let writer = scope.spawn(|| write(sink, writes, to_effect, observer));
            let stage = Stage { clip: &clip, timing, observer, to_writer, spares, blank: None, sent: 0 };
            let worked = stage.run(&mut *started.effect, events, &stop);
            // If the writer has failed, that is why the effect could not send.
            writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(worked)
        })?;
        staging.conclude(&clip, damage, observer)
    }
}

/// The thread is never joined, since it may be waiting on a pipe. It ends once nothing receives from it.
fn start_reading(mut source: Box<dyn Source>, stop: Arc<OnceLock<Time>>) -> Receiver<Result<Read>> {
    let (sender, events) = mpsc::sync_channel(4);
    thread::spawn(move || {
        loop {
            stop.get().inspect(|time| source.stop_at(**time));
            let read = source.next().map(|event| event.map_or_else(|| Read::End(source.damage()), Read::Event));
            let is_last = !matches!(read, Ok(Read::Event(_)));
            if sender.send(read).is_err() || is_last {
                return;
            }
        }
    });
    events
}

fn write(
    mut sink: Box<dyn Sink + '_>,
    writes: Receiver<Write>,
    spares: Sender<FrameBuf>,
    observer: &dyn Observer,
) -> Result<()> {
    for write in writes {
        match write {
            _ if observer.is_cancelled() => return Err(Error::cancelled()),
            Write::Picture(frame, shown) => {
                sink.picture(&frame.view(), shown)?;
                drop(spares.send(frame));
            }
            Write::Carried(carried) => sink.carry(carried, observer)?,
            Write::Finish => return sink.finish(),
        }
    }
    Ok(())
}

/// The middle of the pipeline.
struct Stage<'a> {
    clip: &'a Clip,
    timing: Timing,
    observer: &'a dyn Observer,
    to_writer: SyncSender<Write>,
    spares: Receiver<FrameBuf>,
    blank: Option<FrameBuf>,
    sent: u64,
}

impl Stage<'_> {
    fn run(
        mut self,
        effect: &mut dyn Running,
        events: Receiver<Result<Read>>,
        stop: &OnceLock<Time>,
    ) -> Result<Option<Damage>> {
        let window = self.timing.window;
        let mut reached = Time::ZERO;
        let damage = loop {
            if self.observer.is_cancelled() {
                return Err(Error::cancelled());
            }
            match events.recv_timeout(Duration::from_millis(50)) {
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::reading(&self.clip.path, "the decoder stopped"));
                }
                Ok(read) => match read? {
                    Read::End(damage) => break damage,
                    Read::Event(Event::Carried(carried)) => self.pass(Write::Carried(carried))?,
                    Read::Event(Event::Picture(_)) if effect.is_done() => {}
                    Read::Event(Event::Picture(picture)) => {
                        reached = picture.span.end;
                        effect.push(Some(picture), &mut self)?;
                        self.timing.report(reached, self.clip, self.observer);
                        if effect.is_done() {
                            stop.get_or_init(|| {
                                self.timing.until.map_or(window.end, |until| self.timing.speed.source(until))
                            });
                        }
                    }
                },
            }
        };
        effect.push(None, &mut self)?;
        if self.sent == 0 {
            return Err(nothing_in_range(self.clip, self.clip.duration.unwrap_or(reached)));
        }
        self.pass(Write::Finish)?;
        // The reader runs ahead, and may have met damage that lies past what was asked for.
        Ok(damage.filter(|damage| !effect.is_done() || damage.time < reached))
    }

    fn pass(&self, write: Write) -> Result<()> {
        self.to_writer.send(write).map_err(|_| Error::new(ErrorKind::Failed, "the encoder stopped"))
    }
}

impl Outlet for Stage<'_> {
    fn blank(&mut self) -> Result<&mut FrameBuf> {
        let frame = match self.blank.take().or_else(|| self.spares.try_recv().ok()) {
            Some(frame) => frame,
            None => FrameBuf::zeroed(self.clip.size.0, self.clip.size.1, self.clip.format)?,
        };
        Ok(self.blank.insert(frame))
    }

    fn send(&mut self, shown: Span) -> Result<()> {
        self.sent += 1;
        self.blank.take().map_or(Ok(()), |frame| self.pass(Write::Picture(frame, shown)))
    }
}
