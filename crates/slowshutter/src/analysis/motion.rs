//! Finds the motion that an exposure needs, for several pairs of frames at once.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::AnalysisCache;
use crate::motion_compensation::{FlowSegment, Pair, Picture};
use crate::source::hash;
use crate::{Pyramid, Time};

/// Two neighbouring pictures, and those before and after them.
pub(super) struct PairRequest {
    pub key: u64,
    /// When the second's frame ends.
    pub time: Time,
    pub pyramids: [Arc<Pyramid>; 2],
    pub others: [Option<Arc<Pyramid>>; 2],
}

impl PairRequest {
    pub fn find(&self, cache: &AnalysisCache) -> Arc<Pair> {
        cache.get(self.key).unwrap_or_else(|| {
            let others = self.others.each_ref().map(Option::as_deref);
            cache.put(self.key, self.time, Arc::new(Pair::new(&self.pyramids[0], &self.pyramids[1], others)))
        })
    }
}

/// All that a [`FlowSegment`] is made from, so that making it needs no source and can be done on any thread.
pub(crate) struct SegmentRequest {
    pub key: u64,
    /// The moments that its pictures show.
    pub instants: [Time; 2],
    pub pictures: [Picture; 2],
    pair: PairRequest,
    /// The pairs before and after, and their lengths over its own.
    beyond: [Option<(PairRequest, f32)>; 2],
    /// Whether there is no segment where nothing moves by a pixel.
    needs_motion: bool,
    found: OnceLock<Option<Arc<FlowSegment>>>,
}

impl SegmentRequest {
    pub(super) fn new(
        instants: [Time; 2],
        pictures: [Picture; 2],
        pair: PairRequest,
        beyond: [Option<(PairRequest, f32)>; 2],
        needs_motion: bool,
    ) -> Self {
        let others = beyond.each_ref().map(|own| own.as_ref().map(|(pair, length)| (pair.key, length.to_bits())));
        Self {
            key: hash((pair.key, others, needs_motion)),
            instants,
            pictures,
            pair,
            beyond,
            needs_motion,
            found: OnceLock::new(),
        }
    }

    /// Whether its segment is at hand.
    pub fn is_found(&self, cache: &AnalysisCache) -> bool {
        self.found.get().is_some() || cache.get(self.key).is_some_and(|segment| self.found.set(segment).is_ok())
    }

    /// After [`find_segments`]: its segment, unless the frames are to be shown as they are.
    pub fn segment(&self) -> Option<&FlowSegment> {
        self.found.get()?.as_deref()
    }

    fn pairs(&self) -> impl Iterator<Item = &PairRequest> {
        self.beyond.iter().flatten().map(|(pair, _)| pair).chain([&self.pair])
    }
}

/// How many segments are worth waiting for, between frames of this size. The motion of one is found in too few stripes
/// to keep many threads busy. Large frames take most of their time in rendering, and would only fill memory.
pub(crate) fn segments_at_once((width, height): (usize, usize)) -> usize {
    const MOST_PIXELS: usize = 32 << 20;
    rayon::current_num_threads().min(MOST_PIXELS / (width * height)).clamp(1, 16)
}

fn distinct<T>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> u64) -> Vec<T> {
    let mut all: Vec<_> = items.collect();
    all.sort_by_key(&key);
    all.dedup_by_key(|item| key(item));
    all
}

/// Makes the segments that are not at hand, on all threads.
pub(crate) fn find_segments<'a>(cache: &AnalysisCache, requests: impl Iterator<Item = &'a SegmentRequest> + Clone) {
    let missing = distinct(requests.clone().filter(|request| !request.is_found(cache)), |request| request.key);
    if missing.is_empty() {
        return;
    }
    let pairs = distinct(missing.iter().flat_map(|request| request.pairs()), |pair| pair.key);
    let found: Vec<_> = pairs.par_iter().with_max_len(1).map(|pair| pair.find(cache)).collect();
    let pair = |request: &PairRequest| &*found[pairs.partition_point(|other| other.key < request.key)];
    let segments = missing.par_iter().with_max_len(1).map(|request| {
        let beyond = [0, 1]
            .map(|end| request.beyond[end].as_ref().map(|(other, length)| (&pair(other).sides[1 - end], *length)));
        let own = Some(pair(&request.pair)).filter(|own| !request.needs_motion || own.has_motion());
        cache.put(
            request.key,
            request.pair.time,
            own.map(|own| Arc::new(FlowSegment::new(own, request.pair.pyramids.each_ref().map(|own| &**own), beyond))),
        )
    });
    let segments: Vec<_> = segments.collect();
    for request in requests {
        request.found.get_or_init(|| segments[missing.partition_point(|other| other.key < request.key)].clone());
    }
}
