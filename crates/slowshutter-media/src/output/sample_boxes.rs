//! Boxes of an MP4's or QuickTime's sample description that some versions of FFmpeg neither read nor write. They are
//! copied here from the source's file to the output's.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

/// The edge that players crop off a broadcast picture.
pub(super) const CLEAN_APERTURE: &[u8] = b"clap";
/// The light in which an iPhone's HDR is meant to be seen.
pub(super) const AMBIENT_VIEWING: &[u8] = b"amve";
pub(super) const STEREO: &[u8] = b"st3d";
pub(super) const SPHERE: &[u8] = b"sv3d";
/// Says that sound is ambisonic, and turns with the head in 360° video.
pub(super) const SPATIAL_SOUND: &[u8] = b"SA3D";

/// Apple's account of stereo and projection. Later versions of FFmpeg add it, and read it instead of [`STEREO`] although
/// it does not say how the views are packed.
pub(super) const EXTENDED_USAGE: &[u8] = b"vexu";

/// No box of these kinds is larger, not even with a mesh.
const MOST_BYTES: u64 = 1 << 24;

/// A whole box, from its size and name on.
pub(super) struct SampleBox(Vec<u8>);

/// The boxes that lead to a track's first sample description, each with the bytes that come before its children.
const PATH: [(&[u8], u64); 6] = [(b"moov", 8), (b"trak", 8), (b"mdia", 8), (b"minf", 8), (b"stbl", 8), (b"stsd", 16)];

/// Box number `nth` of those called `name`, or of all if that is empty, that lie `within` the file.
fn find(file: &mut File, within: Range<u64>, name: &[u8], mut nth: usize) -> io::Result<Range<u64>> {
    let mut start = within.start;
    while start < within.end {
        let mut head = [0; 16];
        file.seek(SeekFrom::Start(start))?;
        io::copy(&mut Read::by_ref(file).take(16), &mut &mut head[..])?;
        let size = match u32::from_be_bytes([head[0], head[1], head[2], head[3]]) {
            1 => u128::from_be_bytes(head) as u64,
            size => size.into(),
        };
        let end =
            start.checked_add(size).filter(|end| size >= 8 && *end <= within.end).ok_or(io::ErrorKind::InvalidData)?;
        if head[4..].starts_with(name) {
            let Some(later) = nth.checked_sub(1) else { return Ok(start..end) };
            nth = later;
        }
        start = end;
    }
    Err(io::ErrorKind::NotFound.into())
}

/// Where each box of [`PATH`] starts, and the sample description too; and the children of that.
fn descend(file: &mut File, track: usize, is_sound: bool) -> io::Result<(Vec<u64>, Range<u64>)> {
    let (mut starts, mut within) = (Vec::new(), 0..file.metadata()?.len());
    for (name, header) in PATH {
        let found = find(file, within, name, if name == b"trak" { track } else { 0 })?;
        starts.push(found.start);
        within = found.start + header..found.end;
    }
    let (description, mut head) = (find(file, within, b"", 0)?, [0; 18]);
    file.seek(SeekFrom::Start(description.start))?;
    file.read_exact(&mut head)?;
    starts.push(description.start);
    let header = match (is_sound, head[17]) {
        (false, _) => 86,
        (true, 0) => 36,
        (true, 1) => 52,
        (true, _) => 72,
    };
    Ok((starts, description.start + header..description.end))
}

/// Turns the picture's box of this name, if it has one, into free space.
pub(super) fn blank(path: &Path, name: &[u8]) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let children = descend(&mut file, 0, false)?.1;
    let Ok(found) = find(&mut file, children, name, 0) else { return Ok(()) };
    file.seek(SeekFrom::Start(found.start + 4))?;
    file.write_all(b"free")
}

impl SampleBox {
    /// The box of this name in a track of a file, if that is an MP4 or QuickTime and has one.
    pub fn read(path: &Path, track: usize, name: &[u8]) -> Option<Self> {
        let mut file = File::open(path.metadata().ok()?.is_file().then_some(path)?).ok()?;
        let children = descend(&mut file, track, name == SPATIAL_SOUND).ok()?.1;
        let found = find(&mut file, children, name, 0).ok().filter(|found| found.end - found.start <= MOST_BYTES)?;
        let mut bytes = vec![0; (found.end - found.start) as usize];
        file.seek(SeekFrom::Start(found.start)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
        Some(Self(bytes))
    }

    /// Whether a clean aperture crops anything from a picture of `size`. The same crop does not fit a picture that
    /// has been turned on its side.
    pub fn crops(&self, size: (usize, usize)) -> bool {
        // After its size and name come width, height and two offsets, each as a fraction.
        let terms: Vec<_> = self.0.as_chunks().0.iter().map(|term| f64::from(u32::from_be_bytes(*term))).collect();
        let [_, _, width, per_width, height, per_height, _, _, _, _] = terms[..] else { return false };
        let spare = [size.0 as f64 - width / per_width, size.1 as f64 - height / per_height];
        spare[0].min(spare[1]) >= 0.0 && spare[0].max(spare[1]) >= 1.0
    }

    /// Adds it to a track that lacks it, in a file whose `moov` comes last, so that no sample moves.
    pub fn add_to(&self, path: &Path, track: usize) -> io::Result<()> {
        let (mut file, name) = (File::options().read(true).write(true).open(path)?, &self.0[4..8]);
        let (starts, children) = descend(&mut file, track, name == SPATIAL_SOUND)?;
        if find(&mut file, children.clone(), name, 0).is_ok() {
            return Ok(());
        }
        // Some readers expect the codec's own box first.
        let place = find(&mut file, children.clone(), b"", 0).map_or(children.start, |first| first.end);
        let mut moov = Vec::new();
        file.seek(SeekFrom::Start(starts[0]))?;
        file.read_to_end(&mut moov)?;
        for start in &starts {
            let size = &mut moov[(start - starts[0]) as usize..].as_chunks_mut().0[0];
            *size = (u32::from_be_bytes(*size) + self.0.len() as u32).to_be_bytes();
        }
        let at = (place - starts[0]) as usize;
        moov.splice(at..at, self.0.iter().copied());
        file.seek(SeekFrom::Start(starts[0]))?;
        file.write_all(&moov)
    }
}
