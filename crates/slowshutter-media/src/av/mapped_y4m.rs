//! Y4M frames straight from the page cache. Reading copies each frame, which takes as long as blending it; mapping
//! copies nothing, and a frame that no shutter sees is never touched.

use std::ffi::c_void;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use ffmpeg::format::context::Input;
use ffmpeg::packet::Mut;
use ffmpeg::{Packet, ffi};

use super::mapping::{Mapping, Watch};

pub(super) struct MappedY4m {
    file: BufReader<File>,
    watch: Arc<Watch>,
    frame_bytes: u64,
    /// Where the first frame's line starts, and where the next one's does.
    first: u64,
    position: u64,
    index: i64,
    /// The latest mapping and its place in the file. Each serves several frames, since unmapping is slow.
    window: Option<(Arc<Mapping>, u64)>,
    /// The one before it, kept until its frames are done with, so that the effect's threads do not wait for that.
    retired: Option<Arc<Mapping>>,
}

const WINDOW_BYTES: u64 = 24 << 20;

impl MappedY4m {
    pub fn open(watch: Arc<Watch>, input: &Input) -> Option<Self> {
        let mut file = BufReader::with_capacity(256, watch.file.try_clone().ok()?);
        let first = file.skip_until(b'\n').ok()? as u64;
        // SAFETY: the parameters belong to an open stream, whose format is a pixel format.
        let frame_bytes = unsafe {
            let video = &*input.stream(0)?.parameters().as_ptr();
            ffi::av_image_get_buffer_size(ffi::AVPixelFormat(video.format), video.width, video.height, 1)
        };
        Some(Self {
            file,
            watch,
            frame_bytes: frame_bytes.try_into().ok()?,
            first,
            position: first,
            index: 0,
            window: None,
            retired: None,
        })
    }

    /// Goes to a frame, or as near as there are frames.
    pub fn seek(&mut self, index: i64) {
        (self.position, self.index) = (self.first, 0);
        while self.index < index && self.next_frame().is_ok_and(|start| start.is_some()) {}
    }

    /// Steps over the next frame, and gives the place of its pixels.
    fn next_frame(&mut self) -> io::Result<Option<u64>> {
        let mut line = Vec::new();
        self.file.seek(SeekFrom::Start(self.position))?;
        let start = self.position + (&mut self.file).take(256).read_until(b'\n', &mut line)? as u64;
        if line.is_empty() {
            return Ok(None);
        } else if start + self.frame_bytes > self.watch.length {
            return Err(io::Error::other("it ends within a frame"));
        } else if !line.starts_with(b"FRAME") {
            return Err(io::Error::other("a frame's header is missing"));
        }
        (self.position, self.index) = (start + self.frame_bytes, self.index + 1);
        Ok(Some(start))
    }

    pub fn read(&mut self) -> io::Result<Option<Packet>> {
        let Some(start) = self.next_frame()? else { return Ok(None) };
        // FFmpeg may read a little past a packet, so the last frame is copied.
        let (size, end) = (self.frame_bytes as usize, self.position + ffi::AV_INPUT_BUFFER_PADDING_SIZE as u64);
        let is_in_window =
            self.window.as_ref().is_some_and(|(map, place)| *place <= start && end <= place + map.len() as u64);
        if !is_in_window {
            self.retired = self.window.take().map(|(map, _)| map);
            if end <= self.watch.length {
                let length = (end - start).max(WINDOW_BYTES).min(self.watch.length - start) as usize;
                self.window = Mapping::new(&self.watch, start, length)?.map(|map| (Arc::new(map), start));
            }
        }
        let mut packet = if let Some((map, place)) = &self.window {
            wrap(map.clone(), (start - place) as usize..(end - place) as usize, size)?
        } else {
            let mut packet = Packet::new(size);
            self.file.read_exact(packet.data_mut().unwrap_or_default())?;
            packet
        };
        packet.set_pts(Some(self.index - 1));
        packet.set_duration(1);
        packet.set_flags(ffmpeg::packet::Flags::KEY);
        Ok(Some(packet))
    }
}

/// A packet of the first `size` of these `bytes`.
fn wrap(map: Arc<Mapping>, bytes: Range<usize>, size: usize) -> io::Result<Packet> {
    unsafe extern "C" fn unmap(map: *mut c_void, _: *mut u8) {
        // SAFETY: this is the reference that was given away below, and FFmpeg calls this once.
        drop(unsafe { Arc::from_raw(map.cast::<Mapping>()) });
    }
    let (data, length, mut packet) = (map[bytes.clone()].as_ptr().cast_mut(), bytes.len(), Packet::empty());
    // SAFETY: the buffer keeps the mapping alive, and is marked read-only, so FFmpeg copies it before any write.
    unsafe {
        let owner = Arc::into_raw(map).cast_mut().cast();
        let buffer = ffi::av_buffer_create(data, length, Some(unmap), owner, ffi::AV_BUFFER_FLAG_READONLY);
        if buffer.is_null() {
            unmap(owner, data);
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let raw = &mut *packet.as_mut_ptr();
        (raw.buf, raw.data, raw.size) = (buffer, data, size as i32);
    }
    Ok(packet)
}
