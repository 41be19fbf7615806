//! Closed captions, which ride in the picture's own stream (ATSC A/53).

use std::collections::VecDeque;

use ffmpeg::Packet;
use ffmpeg::codec::Id;
use slowshutter::{Span, Time};

use crate::Observer;

/// The most groups that one frame can carry.
const MOST_GROUPS: usize = 31;

/// Whether a group of three bytes only fills the channel.
fn is_padding([kind, first, second]: [u8; 3]) -> bool {
    kind & 0b100 == 0 || kind & 0b10 == 0 && (first | second) & 0x7f == 0
}

/// For an output that has no place for them.
pub(super) fn note_left_out(groups: &[u8], observer: &dyn Observer) {
    if !groups.as_chunks().0.iter().copied().all(is_padding) {
        observer.say("not carried over: closed captions, which H.264 and HEVC hold");
    }
}

/// Captions that wait for the output frame that shows their time.
#[derive(Default)]
pub(super) struct Captions {
    waiting: VecDeque<(Time, [u8; 3])>,
    has_begun: bool,
}

impl Captions {
    pub fn push(&mut self, time: Time, groups: &[u8]) {
        self.waiting.extend(groups.as_chunks().0.iter().map(|group| (time, *group)));
    }

    /// Those for the next frame, which shows this time of the source. What does not fit waits for the one after.
    pub fn take(&mut self, shown: Span) -> Vec<u8> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.waiting.retain(|(time, _)| *time >= shown.start);
        }
        let due = |waiting: &VecDeque<(Time, _)>| waiting.partition_point(|(time, _)| *time < shown.end);
        if due(&self.waiting) > MOST_GROUPS {
            self.waiting.retain(|(time, group)| *time >= shown.end || !is_padding(*group));
        }
        self.waiting.drain(..due(&self.waiting).min(MOST_GROUPS)).flat_map(|(_, group)| group).collect()
    }
}

pub(super) fn can_hold(codec: Id) -> bool {
    matches!(codec, Id::H264 | Id::HEVC)
}

/// Puts `groups` before the first slice of an encoder's packet. Few encoders would do that themselves.
pub(super) fn insert(packet: &mut Packet, codec: Id, groups: &[u8]) {
    const START: [u8; 3] = [0, 0, 1];
    const REGISTERED_DATA: u8 = 4;
    // The header of a unit of supplemental information, to go before a unit with this header if that is a slice.
    let header_before = |[first, second]: [u8; 2]| match codec {
        Id::H264 => (1..=5).contains(&(first & 0x1f)).then(|| vec![6]),
        _ => (first >> 1 < 32).then(|| vec![39 << 1, second]),
    };
    let units = packet.data().unwrap_or_default().windows(5).enumerate().filter(|(_, own)| own.starts_with(&START));
    let Some((at, header)) = units.into_iter().find_map(|(at, own)| Some((at, header_before([own[3], own[4]])?)))
    else {
        return;
    };
    // The United States, the ATSC, captions, how many, and the groups between two markers.
    let payload = [b"\xb5\x00\x31GA94\x03", &[0x40 | (groups.len() / 3) as u8, 0xff][..], groups, &[0xff]].concat();
    let mut unit = [&START[..], &header].concat();
    for byte in [REGISTERED_DATA, payload.len() as u8].into_iter().chain(payload).chain([0x80]) {
        // Nothing within a unit may look like the start of one.
        if unit.ends_with(&[0, 0]) && byte <= 3 {
            unit.push(3);
        }
        unit.push(byte);
    }
    let length = packet.size();
    packet.grow(unit.len());
    if let Some(bytes) = packet.data_mut().filter(|bytes| bytes.len() > length) {
        bytes.copy_within(at..length, at + unit.len());
        bytes[at..][..unit.len()].copy_from_slice(&unit);
    }
}
