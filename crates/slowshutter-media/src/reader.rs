//! Any frame of a file, in any order.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use slowshutter::{AsFrame, Format, FrameRate, Source, Span, Time};
use slowshutter_model::Timebase;

use crate::clip::Clip;
use crate::input::{self, Decoder, Event, Picture};
use crate::threads::{Pools, cannot_start};
use crate::{Error, Input, Observer, Result, Settings};

/// A frame that is so near is reached sooner by decoding on than by seeking.
const NEAR_FRAMES: i64 = 48;
/// A renderer looks about so many frames back from the first that it asks for, so a seek in a video keeps those too.
const FRAMES_BEFORE: usize = 8;

/// A video or a sequence as a [`Source`]. It seeks, and keeps the frames that were used last within a budget.
///
/// It may be shared between threads, which take turns to decode.
///
/// ```
/// use slowshutter_media::slowshutter::*;
/// use slowshutter_media::{Input, Reader, Settings};
///
/// let reader = Reader::open(Input::Sample, &Settings::default(), 100_000_000, &())?;
/// let renderer = Renderer::new(BlurSettings::default(), reader.rate(), AnalysisCache::new(100_000_000));
/// let mut frame = FrameBuf::zeroed(reader.size().0, reader.size().1, reader.format())?;
/// let shown = renderer.shown_at(&reader, "1.5s".parse()?)?.expect("the sample lasts 3 s");
/// renderer.render(&reader, shown, &mut Workspace::default(), &mut frame.view_mut())?;
/// assert!(reader.bytes() <= 100_000_000);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Reader {
    input: Input,
    settings: Settings,
    pools: Pools,
    clip: Clip,
    /// Tells its frames from another reader's.
    id: u64,
    most_frames: usize,
    state: Mutex<State>,
}

struct State {
    decoder: Box<dyn Decoder>,
    /// When the decoder's next picture starts, unless it has ended or failed.
    position: Option<Time>,
    /// The end of each picture that has been seen, by its start.
    spans: BTreeMap<Time, Time>,
    /// When the last picture ends, once that has been seen.
    end: Option<Time>,
    /// The one that was used last is last.
    cached: VecDeque<Picture>,
}

impl Reader {
    /// Of the `settings`, it takes the source's rate and curve and the number of threads. It keeps at most `budget`
    /// bytes of frames, or one frame if that is more.
    pub fn open(input: Input, settings: &Settings, budget: usize, observer: &dyn Observer) -> Result<Self> {
        static READERS: AtomicU64 = AtomicU64::new(0);
        let pools = Pools::new(settings)?;
        let decoder = input::open(&input, settings, &pools, observer)?;
        let clip = decoder.clip().clone();
        if !clip.can_be_read_again() {
            return Err(
                Error::reading(&clip.path, "a pipe cannot be read out of order").hint("save it to a file first")
            );
        }
        let state =
            State { decoder, position: Some(Time::ZERO), spans: BTreeMap::new(), end: None, cached: VecDeque::new() };
        Ok(Self {
            input,
            settings: settings.clone(),
            pools,
            id: READERS.fetch_add(1, Ordering::Relaxed),
            most_frames: (budget / clip.format.frame_bytes(clip.size.0, clip.size.1)).max(1),
            clip,
            state: Mutex::new(state),
        })
    }

    /// The width and height of its frames, upright.
    pub fn size(&self) -> (usize, usize) {
        self.clip.size
    }

    /// The format of its frames.
    pub fn format(&self) -> Format {
        self.clip.format
    }

    /// The rate that its frames usually have.
    pub fn rate(&self) -> FrameRate {
        self.clip.rate
    }

    /// What times in frames and timecode count by.
    pub fn timebase(&self) -> Timebase {
        self.clip.timebase()
    }

    /// The length that it states, if it does.
    pub fn duration(&self) -> Option<Time> {
        self.clip.duration
    }

    /// The bytes of the frames that it keeps.
    pub fn bytes(&self) -> usize {
        self.state().cached.len() * self.clip.format.frame_bytes(self.clip.size.0, self.clip.size.1)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The picture that shows at `time`, unless the clip ends before.
    fn decode(&self, state: &mut State, time: Time) -> Result<Option<Picture>> {
        // A caller on a thread of rayon's would take up other work while it waited, and that may want this reader too.
        thread::scope(|scope| {
            let decoding =
                thread::Builder::new().spawn_scoped(scope, || self.decode_here(state, time)).map_err(cannot_start)?;
            decoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn decode_here(&self, state: &mut State, time: Time) -> Result<Option<Picture>> {
        let (near, before) = if self.clip.frame_count.is_some() { (1, 0) } else { (NEAR_FRAMES, FRAMES_BEFORE) };
        let mut position = state.position.take().filter(|position| *position <= time);
        if position.is_none_or(|position| position + Time::from_ticks(near, self.clip.rate) <= time) {
            if state.decoder.seek(time, &|start| (start, before))? {
                position = None;
            } else if position.is_none() {
                state.decoder = input::open(&self.input, &self.settings, &self.pools, &())?;
            }
        }
        while let Some(event) = state.decoder.next()? {
            let Event::Picture(picture) = event else { continue };
            state.spans.insert(picture.span.start, picture.span.end);
            state.keep(picture.clone(), self.most_frames);
            position = Some(picture.span.end);
            if picture.span.end > time {
                state.position = position;
                return Ok(Some(picture));
            }
        }
        state.end = state.end.or(position);
        Ok(None)
    }
}

impl State {
    fn keep(&mut self, picture: Picture, most: usize) {
        self.cached.retain(|own| own.span != picture.span);
        self.cached.push_back(picture);
        self.cached.drain(..self.cached.len().saturating_sub(most));
    }
}

impl Source for Reader {
    type Error = Error;

    fn span_at(&self, time: Time) -> Result<Option<Span>> {
        if time < Time::ZERO {
            return Ok(None);
        } else if let Some(count) = self.clip.frame_count {
            return Ok(Some(time.frame(self.clip.rate)).filter(|n| *n < count as i64).map(|n| self.clip.rate.span(n)));
        }
        let mut state = self.state();
        match state.spans.range(..=time).next_back().map(|(&start, &end)| Span { start, end }) {
            Some(span) if span.contains(time) => Ok(Some(span)),
            _ if state.end.is_some_and(|end| end <= time) => Ok(None),
            _ => Ok(self.decode(&mut state, time)?.map(|picture| picture.span)),
        }
    }

    fn frame(&self, span: Span) -> Result<Arc<dyn AsFrame>> {
        let mut state = self.state();
        let picture = match state.cached.iter().find(|picture| picture.span == span).cloned() {
            Some(picture) => picture,
            None => self.decode(&mut state, span.start)?.ok_or(slowshutter::Error::NoFrame(span.start))?,
        };
        state.keep(picture.clone(), self.most_frames);
        Ok(picture.pixels)
    }

    fn key(&self, span: Span) -> u64 {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        BuildHasherDefault::<DefaultHasher>::default().hash_one((self.id, span.start))
    }
}
