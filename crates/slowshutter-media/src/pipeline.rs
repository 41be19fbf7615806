//! The one loop of every job: decoding, a stage that makes frames, and encoding, joined by short queues.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use slowshutter::{PooledFrame, Span, Time};

use crate::clip::Clip;
use crate::input::{Carried, Damage, Decoder, Event, Picture};
use crate::output::Sink;
use crate::picture::openexr::ExrFile;
use crate::threads::cannot_start;
use crate::timing::{Timing, nothing_in_range};
use crate::{Error, ErrorKind, Result, Task};

/// A queue holds at most so many frames, and so many bytes of them.
const MOST_QUEUED: (usize, usize) = (4, 100_000_000);
/// How often a job that waits for its source looks whether it should stop.
const PATIENCE: Duration = Duration::from_millis(50);

/// The middle of the pipeline. It runs on the job's threads.
pub(crate) trait Stage: Send {
    /// Takes the next picture, or `None` after the last.
    fn push(&mut self, picture: Option<Picture>) -> Result<()>;

    /// The next result, if one is ready.
    fn pull(&mut self) -> Result<Option<Made>> {
        Ok(None)
    }

    /// Whether later pictures would change nothing.
    fn is_done(&self) -> bool;
}

/// An output frame, and when it is shown.
pub(crate) enum Made {
    Picture(PooledFrame, Span),
    Layers(Box<ExrFile>, Span),
}

enum Write {
    Made(Made),
    Carried(Carried),
    Finish,
}

/// One run through a clip's range.
pub(crate) struct Pipeline<'a> {
    pub task: &'a Task<'a>,
    pub clip: &'a Clip,
    pub timing: &'a Timing,
    /// Is told each time of the source that has been reached.
    pub report: &'a dyn Fn(Time),
}

/// How a run ended.
#[derive(Default)]
pub(crate) struct Ending {
    pub damage: Option<Damage>,
    /// When the last picture that the stage took ends.
    reached: Time,
    made: u64,
}

/// An event, or `None` at the end, with the damage that was found before it.
type Read = Result<(Option<Event>, Option<Damage>)>;

impl Pipeline<'_> {
    /// A stage that reads its own files has no `decoder`, and one that keeps its results has no `sink`.
    pub fn run(
        &self,
        decoder: Option<Box<dyn Decoder>>,
        stage: &mut dyn Stage,
        sink: Option<Box<dyn Sink + '_>>,
    ) -> Result<Ending> {
        let frame_bytes = self.clip.format.frame_bytes(self.clip.size.0, self.clip.size.1);
        let room = if decoder.is_some() { MOST_QUEUED.0.min(MOST_QUEUED.1 / frame_bytes) } else { 0 };
        let stop = Arc::new(OnceLock::new());
        let events = decoder.map(|decoder| start_reading(decoder, room, stop.clone())).transpose()?;
        let Some(sink) = sink else { return self.work(events, &stop, stage, None) };
        thread::scope(|scope| {
            let ((to_writer, writes), task) = (mpsc::sync_channel(room), self.task);
            let writer =
                thread::Builder::new().spawn_scoped(scope, move || write(sink, writes, task)).map_err(cannot_start)?;
            let worked = self.work(events, &stop, stage, Some(&to_writer)).and_then(|ending| match ending.made {
                0 => Err(nothing_in_range(self.clip, self.clip.duration.unwrap_or(ending.reached))),
                _ => send(Some(&to_writer), Write::Finish).map(|()| ending),
            });
            drop(to_writer);
            // If the writer has failed, that is why the stage could not send.
            writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(worked)
        })
    }

    fn work(
        &self,
        events: Option<Receiver<Read>>,
        stop: &OnceLock<Time>,
        stage: &mut dyn Stage,
        writer: Option<&SyncSender<Write>>,
    ) -> Result<Ending> {
        let mut ending = Ending::default();
        while let Some(events) = events.as_ref().filter(|_| writer.is_some() || !stage.is_done()) {
            self.task.check_cancelled()?;
            let (event, damage) = match events.recv_timeout(PATIENCE) {
                Ok(read) => read?,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::reading(&self.clip.path, "the decoder stopped"));
                }
            };
            ending.damage = ending.damage.or(damage);
            match event {
                None => break,
                Some(Event::Carried(carried)) => send(writer, Write::Carried(carried))?,
                Some(Event::Picture(_)) if stage.is_done() => {}
                Some(Event::Picture(picture)) => {
                    ending.reached = picture.span.end;
                    ending.made += self.step(stage, Some(picture), writer)?;
                    (self.report)(ending.reached);
                    if stage.is_done() {
                        stop.get_or_init(|| {
                            self.timing.until.map_or(ending.reached, |until| self.timing.map().source(until))
                        });
                    }
                }
            }
        }
        // The reader runs ahead, and may have met damage that lies past what was asked for.
        ending.damage.take_if(|damage| stage.is_done() && damage.time >= ending.reached);
        ending.made += self.step(stage, None, writer)?;
        Ok(ending)
    }

    /// Gives the stage a picture, sends on what it makes, and counts that.
    fn step(&self, stage: &mut dyn Stage, picture: Option<Picture>, writer: Option<&SyncSender<Write>>) -> Result<u64> {
        let (mut next, mut count) = (self.task.pools.compute(|| stage.push(picture).and_then(|()| stage.pull()))?, 0);
        while let Some(made) = next {
            self.task.check_cancelled()?;
            send(writer, Write::Made(made))?;
            (next, count) = (self.task.pools.compute(|| stage.pull())?, count + 1);
        }
        Ok(count)
    }
}

fn send(writer: Option<&SyncSender<Write>>, write: Write) -> Result<()> {
    writer.map_or(Ok(()), |writer| writer.send(write).map_err(|_| Error::new(ErrorKind::Failed, "the encoder stopped")))
}

/// The thread is never joined, since it may be waiting on a pipe. It ends once nothing receives from it.
fn start_reading(mut decoder: Box<dyn Decoder>, room: usize, stop: Arc<OnceLock<Time>>) -> Result<Receiver<Read>> {
    let (sender, events) = mpsc::sync_channel(room);
    let read = move || {
        loop {
            stop.get().inspect(|time| decoder.stop_at(**time));
            let read = decoder.next().map(|event| (event, decoder.damage()));
            let is_last = !matches!(read, Ok((Some(_), _)));
            if sender.send(read).is_err() || is_last {
                return;
            }
        }
    };
    thread::Builder::new().spawn(read).map(|_| events).map_err(cannot_start)
}

fn write(mut sink: Box<dyn Sink + '_>, writes: Receiver<Write>, task: &Task) -> Result<()> {
    for write in writes {
        task.check_cancelled()?;
        match write {
            Write::Made(Made::Picture(frame, shown)) => sink.picture(&slowshutter::AsFrame::as_frame(&frame), shown)?,
            Write::Made(Made::Layers(file, shown)) => sink.layers(*file, shown)?,
            Write::Carried(carried) => sink.carry(carried, task)?,
            Write::Finish => return sink.finish(),
        }
    }
    Ok(())
}
