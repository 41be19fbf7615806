//! QuickTime's clean aperture: the edge that players crop off a broadcast picture. FFmpeg before 7.1 neither reads
//! nor writes it, so its box is copied here from the source's sample description to the output's.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

/// The box: its size and name, then width, height and two offsets, each as a fraction.
pub(super) struct Aperture([u8; 40]);

/// The boxes that lead to a track's first sample description, each with the bytes that come before its children.
const PATH: [(&[u8], u64); 7] =
    [(b"moov", 8), (b"trak", 8), (b"mdia", 8), (b"minf", 8), (b"stbl", 8), (b"stsd", 16), (b"", 86)];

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

/// Where each box of [`PATH`] starts, and the children of the last.
fn descend(file: &mut File, track: usize) -> io::Result<(Vec<u64>, Range<u64>)> {
    let (mut starts, mut within) = (Vec::new(), 0..file.metadata()?.len());
    for (name, header) in PATH {
        let found = find(file, within, name, if name == b"trak" { track } else { 0 })?;
        starts.push(found.start);
        within = found.start + header..found.end;
    }
    Ok((starts, within))
}

impl Aperture {
    /// That of a track, if it crops anything from a picture of `size`. The same crop does not fit a picture that has
    /// been turned on its side, so that has none.
    pub fn read(path: &Path, track: usize, size: (usize, usize)) -> Option<Self> {
        let (mut file, mut bytes) = (File::open(path.metadata().ok()?.is_file().then_some(path)?).ok()?, [0; 40]);
        let children = descend(&mut file, track).ok()?.1;
        let found = find(&mut file, children, b"clap", 0).ok().filter(|found| found.end - found.start == 40)?;
        file.seek(SeekFrom::Start(found.start)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
        let term = |n: usize| f64::from(u32::from_be_bytes(bytes.as_chunks().0[n]));
        let spare = [size.0 as f64 - term(2) / term(3), size.1 as f64 - term(4) / term(5)];
        (spare[0].min(spare[1]) >= 0.0 && spare[0].max(spare[1]) >= 1.0).then_some(Self(bytes))
    }

    /// Adds it to the first track of a file whose `moov` comes last, so that no sample moves.
    pub fn add_to(&self, path: &Path) -> io::Result<()> {
        let mut file = File::options().read(true).write(true).open(path)?;
        let (starts, children) = descend(&mut file, 0)?;
        let first_child = find(&mut file, children, b"", 0)?;
        let mut moov = Vec::new();
        file.seek(SeekFrom::Start(starts[0]))?;
        file.read_to_end(&mut moov)?;
        for start in &starts {
            let size = &mut moov[(start - starts[0]) as usize..].as_chunks_mut().0[0];
            *size = (u32::from_be_bytes(*size) + 40).to_be_bytes();
        }
        let at = (first_child.end - starts[0]) as usize;
        moov.splice(at..at, self.0);
        file.seek(SeekFrom::Start(starts[0]))?;
        file.write_all(&moov)
    }
}
