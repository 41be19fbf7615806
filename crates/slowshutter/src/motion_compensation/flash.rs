//! A sudden change of brightness between two pictures: a flash, lightning, or a lamp that is switched.

use crate::flow::{self, Plane, Pyramid};

use super::pair::Check;

/// The least change of the mean brightness, in codes.
const LEAST_CHANGE: f32 = 16.0;
/// Whether levelling helps is tried on levels of at most so many cells.
const TRIAL_CELLS: usize = 10_000;
/// It must raise the mean similarity by this much. Otherwise the camera has only turned to something brighter.
const LEAST_GAIN: f32 = 0.2;

/// Levels like those of `own`, with the histogram of `like`.
fn matched(own: &Pyramid, like: &Pyramid) -> Vec<Plane> {
    let [from, to] = [own, like].map(|picture| {
        let mut counts = [0usize; 256];
        picture.levels[0].cells().for_each(|code| counts[(code + 0.5) as u8 as usize] += 1);
        counts
    });
    let (mut below, mut table) = (0, [0.0; 257]);
    let mut reached =
        to.iter().scan(0, |sum, count| Some(*sum + count).inspect(|next| *sum = *next)).enumerate().peekable();
    for (code, count) in from.into_iter().enumerate() {
        while reached.next_if(|(_, sum)| *sum <= below + count / 2).is_some() {}
        (table[code], below) = (reached.peek().map_or(255.0, |(code, _)| *code as f32), below + count);
    }
    table[256] = table[255];
    let mut finest = own.levels[0].clone();
    for code in &mut finest.values {
        let whole = *code as u8 as usize;
        *code = table[whole] + (table[whole + 1] - table[whole]) * (*code - whole as f32);
    }
    std::iter::successors(Some(finest), |level| Some(level.halved())).take(own.levels.len()).collect()
}

/// By how many codes the second picture is brighter on the whole.
pub(super) fn brightening(pictures: [&Pyramid; 2]) -> f32 {
    let [first, second] = pictures.map(|picture| picture.levels[picture.levels.len() - 1].mean());
    second - first
}

/// If there is a flash between two pictures: which is the darker, and its levels made as bright as the other's.
pub(super) fn levelled(pictures: [&Pyramid; 2]) -> Option<(usize, Vec<Plane>)> {
    let (coarsest, change) = (pictures[0].levels.len() - 1, brightening(pictures));
    (change.abs() >= LEAST_CHANGE).then_some(())?;
    // The brighter may be clipped, and could not be brought back.
    let darker = usize::from(change < 0.0);
    let (own, other) = (pictures[darker], pictures[1 - darker]);
    let (levels, first) = (
        matched(own, other),
        own.levels.iter().position(|level| level.width * level.height <= TRIAL_CELLS).unwrap_or(coarsest),
    );
    let similarity = |own: &[Plane]| {
        let flow = flow::between(&own[first..], &other.levels[first..], other.quality);
        Check::new(&own[first], &other.levels[first], &flow, &flow).similarity.mean()
    };
    let (plain, when_levelled) = rayon::join(|| similarity(&own.levels), || similarity(&levels));
    (when_levelled > plain + LEAST_GAIN).then_some((darker, levels))
}
