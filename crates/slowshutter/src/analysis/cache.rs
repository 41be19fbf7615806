use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::cuts::Thumbnail;
use crate::motion_compensation::{FlowSegment, Pair};
use crate::{Point, Pyramid, Span, Subject, Time};

/// What has been worked out from source frames, kept for any renderer and any thread within a budget of memory.
///
/// No thread waits for another: two that lack the same thing both work it out, and get the same.
pub struct AnalysisCache {
    /// Tells it from other caches, whose frames may have the same keys.
    pub(crate) id: u64,
    budget: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    entries: HashMap<u64, Entry>,
    bytes: usize,
    /// Counts uses, to find the least recent.
    clock: u64,
    /// The memory of a thumbnail that was forgotten, so that a stream allocates none.
    spare: Option<Arc<Thumbnail>>,
}

struct Entry {
    value: Value,
    /// The end of the last frame that it is about.
    time: Time,
    used: u64,
}

/// About what the table takes for an entry, with its spare room.
const ENTRY_BYTES: usize = 3 * size_of::<(u64, Entry)>();

/// Something that can be cached.
pub(super) trait Cached: Clone {
    fn wrap(self) -> Value;
    fn unwrap(value: &Value) -> Option<Self>;
}

macro_rules! values {
    ($($variant:ident($type:ty) => $bytes:expr,)*) => {
        pub(super) enum Value {
            $($variant($type),)*
        }

        impl Value {
            fn bytes(&self) -> usize {
                ENTRY_BYTES + match self {
                    $(Self::$variant(own) => {
                        let bytes: fn(&$type) -> usize = $bytes;
                        bytes(own)
                    })*
                }
            }
        }

        $(impl Cached for $type {
            fn wrap(self) -> Value {
                Value::$variant(self)
            }

            fn unwrap(value: &Value) -> Option<Self> {
                if let Value::$variant(own) = value { Some(own.clone()) } else { None }
            }
        })*
    };
}

values! {
    Number(f32) => |_| 0,
    Answer(bool) => |_| 0,
    Point(Point) => |_| 0,
    Thumbnail(Arc<Thumbnail>) => |_| size_of::<Thumbnail>(),
    Pyramid(Arc<Pyramid>) => |own| own.bytes(),
    Pair(Arc<Pair>) => |own| own.bytes(),
    Segment(Option<Arc<FlowSegment>>) => |own| own.as_ref().map_or(0, |own| own.bytes()),
    Tracker(Arc<(Subject, Span)>) => |own| own.0.bytes(),
}

impl State {
    fn remove(&mut self, key: u64) {
        self.bytes -= self.entries.remove(&key).map_or(0, |entry| entry.value.bytes());
    }
}

impl AnalysisCache {
    /// It never holds more than `budget` bytes. At 1080p, 256 MB keeps the motion of some ten frames.
    pub fn new(budget: usize) -> Arc<Self> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self { id: COUNT.fetch_add(1, Ordering::Relaxed), budget, state: Mutex::default() })
    }

    /// How much it holds now.
    pub fn bytes(&self) -> usize {
        self.lock().bytes
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn get<T: Cached>(&self, key: u64) -> Option<T> {
        let state = &mut *self.lock();
        let entry = state.entries.get_mut(&key)?;
        state.clock += 1;
        entry.used = state.clock;
        T::unwrap(&entry.value)
    }

    /// Keeps a value about the frames up to `time`, and makes room by dropping what has been unused for longest.
    pub(super) fn put<T: Cached>(&self, key: u64, time: Time, own: T) -> T {
        let (value, state) = (own.clone().wrap(), &mut *self.lock());
        state.remove(key);
        if value.bytes() <= self.budget {
            while value.bytes() > self.budget - state.bytes {
                let oldest = state.entries.iter().min_by_key(|(_, entry)| entry.used).map(|(key, _)| *key);
                state.remove(oldest.expect("only entries take memory"));
            }
            (state.bytes, state.clock) = (state.bytes + value.bytes(), state.clock + 1);
            state.entries.insert(key, Entry { value, time, used: state.clock });
        }
        own
    }

    pub(super) fn get_or<T: Cached, E>(
        &self,
        key: u64,
        time: Time,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.get(key).map_or_else(|| Ok(self.put(key, time, make()?)), Ok)
    }

    pub(super) fn share_thumbnail(&self, thumbnail: Thumbnail) -> Arc<Thumbnail> {
        let Some(mut spare) = self.lock().spare.take() else { return Arc::new(thumbnail) };
        *Arc::make_mut(&mut spare) = thumbnail;
        spare
    }

    /// Drops what is about frames that are over: segments by the time `summed`, a subject's points by the time `shown`,
    /// and all else by the time `released`.
    pub(crate) fn forget_until(&self, released: Time, summed: Time, shown: Time) {
        let State { entries, bytes, spare, .. } = &mut *self.lock();
        entries.retain(|_, entry| {
            let is_kept = match entry.value {
                Value::Segment(_) => entry.time > summed,
                Value::Point(_) => entry.time > shown,
                _ => entry.time > released,
            };
            if !is_kept {
                *bytes -= entry.value.bytes();
                *spare = Cached::unwrap(&entry.value).or(spare.take());
            }
            is_kept
        });
    }
}
