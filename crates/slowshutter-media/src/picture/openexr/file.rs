//! A whole OpenEXR file in memory, sample for sample as it is stored.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use exr::block::writer::ChunksWriter;
use exr::block::{self, UncompressedBlock};
use exr::meta::attribute::{LineOrder, SampleType};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData};
use exr::prelude::{Compression, Vec2, f16};
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;
use slowshutter::{FramePool, PooledFrame, check_size};

use super::compress::compress;
use super::format;
use super::window::{Window, overlap, union};
use crate::error::Context;
use crate::{Error, Result};

/// A part, and a channel's place in it.
pub(crate) type ChannelId = (usize, usize);

pub(crate) struct ExrFile {
    pub headers: Vec<Header>,
    /// Each part's rows. A row holds all of one channel's samples, then all of the next's.
    rows: Vec<Vec<Vec<u8>>>,
}

/// On all threads, since new memory is slow.
impl Clone for ExrFile {
    fn clone(&self) -> Self {
        Self {
            headers: self.headers.clone(),
            rows: self.rows.iter().map(|rows| rows.par_iter().cloned().collect()).collect(),
        }
    }
}

/// The file's headers, if its pixels can be read.
pub(crate) fn read_headers(path: &Path) -> Result<Vec<Header>> {
    let headers = MetaData::read_from_file(path, false).reading(path)?.headers;
    for header in &headers {
        check_size(header.layer_size.0, header.layer_size.1).reading(path)?;
        if header.deep || header.channels.list.iter().any(|channel| channel.sampling != Vec2(1, 1)) {
            return Err(Error::reading(path, "deep and subsampled EXR channels are not read"));
        }
    }
    Ok(headers.into_vec())
}

/// Where a channel's samples are in a row of `width` pixels.
fn bytes_of(header: &Header, channel: usize, width: usize) -> Range<usize> {
    let sizes = || header.channels.list.iter().map(|channel| channel.sample_type.bytes_per_sample() * width);
    sizes().take(channel).sum()..sizes().take(channel + 1).sum()
}

/// Copies a row of every channel, from these `columns` of a row to those of another. Each comes with its row's width.
fn copy_columns(header: &Header, from: (&[u8], usize, Range<usize>), to: (&mut [u8], usize, Range<usize>)) {
    for (n, channel) in header.channels.list.iter().enumerate() {
        let size = channel.sample_type.bytes_per_sample();
        to.0[bytes_of(header, n, to.1)][to.2.start * size..to.2.end * size]
            .copy_from_slice(&from.0[bytes_of(header, n, from.1)][from.2.start * size..from.2.end * size]);
    }
}

fn row_bytes(header: &Header) -> usize {
    header.channels.bytes_per_pixel * header.layer_size.0
}

impl ExrFile {
    /// One part, whose samples are all 0.
    pub(super) fn blank(header: Header) -> Self {
        Self {
            rows: vec![(0..header.layer_size.1).into_par_iter().map(|_| vec![0; row_bytes(&header)]).collect()],
            headers: vec![header],
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let headers = read_headers(path)?;
        crate::memory::check(path, headers.iter().map(|own| 3.0 * (row_bytes(own) * own.layer_size.1) as f64).sum())?;
        let reader = block::read(BufReader::new(File::open(path).reading(path)?), false).reading(path)?;
        let meta = reader.meta_data().clone();
        // A row gets its memory from the first block that reaches it.
        let rows: Vec<Vec<Mutex<Vec<u8>>>> =
            headers.iter().map(|header| (0..header.layer_size.1).map(|_| Mutex::default()).collect()).collect();
        let place = |chunk| {
            let UncompressedBlock { index, data } = UncompressedBlock::decompress_chunk(chunk?, &meta, false)?;
            let (header, Vec2(x, y), width) = (&headers[index.layer], index.pixel_position, index.pixel_size.0);
            let lines =
                data.chunks_exact(header.channels.bytes_per_pixel * width).filter(|_| index.level == Vec2(0, 0));
            for (line, row) in lines.zip(rows[index.layer].iter().skip(y)) {
                let mut row = row.lock().expect("no holder panics");
                row.resize(row_bytes(header), 0);
                copy_columns(header, (line, width, 0..width), (&mut row, header.layer_size.0, x..x + width));
            }
            exr::error::Result::Ok(())
        };
        reader.all_chunks(false).and_then(|chunks| chunks.par_bridge().try_for_each(place)).reading(path)?;
        let rows: Vec<Vec<_>> = rows
            .into_iter()
            .map(|rows| rows.into_iter().map(|row| row.into_inner().unwrap_or_default()).collect())
            .collect();
        if rows.iter().flatten().any(Vec::is_empty) {
            return Err(Error::reading(path, "some of its rows are missing"));
        }
        Ok(Self { headers, rows })
    }

    pub fn display_window(&self) -> Window {
        self.headers[0].shared_attributes.display_window
    }

    /// Reads a channel's samples within `window`, row by row. Where the file has none, they are 0.
    fn get(&self, (part, channel): ChannelId, window: Window, values: &mut [f32]) {
        let header = &self.headers[part];
        let bytes = bytes_of(header, channel, header.layer_size.0);
        let rows = values.par_chunks_mut(window.size.0).enumerate();
        rows.for_each_init(Vec::new, |halves, (y, values)| {
            let Some((y, to, from)) = overlap(window, y, header.data_window()) else { return values.fill(0.0) };
            values[..to.start].fill(0.0);
            values[to.end..].fill(0.0);
            let (stored, values) = (&self.rows[part][y][bytes.clone()], &mut values[to]);
            match header.channels.list[channel].sample_type {
                SampleType::F16 => {
                    halves.clear();
                    halves.extend(stored.as_chunks().0[from].iter().map(|bytes| f16::from_ne_bytes(*bytes)));
                    halves.convert_to_f32_slice(values);
                }
                SampleType::F32 => bytemuck::cast_slice_mut(values).copy_from_slice(&stored.as_chunks::<4>().0[from]),
                SampleType::U32 => {
                    let numbers = stored.as_chunks().0[from].iter().map(|bytes| u32::from_ne_bytes(*bytes) as f32);
                    values.iter_mut().zip(numbers).for_each(|(value, number)| *value = number);
                }
            }
        });
    }

    /// Reads some channels within `window`, one after another.
    pub(super) fn fill(&self, channels: &[ChannelId], window: Window, values: &mut [f32]) {
        for (channel, plane) in channels.iter().zip(values.chunks_mut(window.size.area())) {
            self.get(*channel, window, plane);
        }
    }

    /// One, three or four channels within `window`, as a frame in their [`format`].
    pub fn planes(&self, channels: &[ChannelId], window: Window, pool: &FramePool) -> Result<PooledFrame> {
        let mut frame = pool.take(window.size.into(), format(channels.len()))?;
        self.fill(channels, window, frame.floats_mut());
        Ok(frame)
    }

    /// The reverse of [`Self::get`], for a half or float channel. `rows` gives the bytes of each row of the window.
    pub fn set<'a>(&mut self, (part, channel): ChannelId, window: Window, rows: impl Fn(usize) -> &'a [u8] + Sync) {
        let header = &self.headers[part];
        let bytes = bytes_of(header, channel, header.layer_size.0);
        let own = self.rows[part].par_iter_mut().enumerate();
        own.for_each_init(<(Vec<f16>, Vec<f32>)>::default, |(halves, floats), (y, row)| {
            let Some((y, to, from)) = overlap(header.data_window(), y, window) else { return };
            let (stored, values) = (&mut row[bytes.clone()], &rows(y).as_chunks().0[from]);
            if header.channels.list[channel].sample_type == SampleType::F16 {
                let most = f16::MAX.to_f32();
                floats.clear();
                floats.extend(values.iter().map(|bytes| f32::from_ne_bytes(*bytes).clamp(-most, most)));
                halves.resize(floats.len(), f16::ZERO);
                halves.convert_from_f32_slice(floats);
                stored.as_chunks_mut().0[to].iter_mut().zip(&*halves).for_each(|(to, half)| *to = half.to_ne_bytes());
            } else {
                stored.as_chunks_mut().0[to].copy_from_slice(values);
            }
        });
    }

    /// Makes a part's data window hold `window` too. New samples are 0, as readers took them to be before.
    pub fn grow(&mut self, part: usize, window: Window) {
        let (header, old) = (&self.headers[part], self.headers[part].data_window());
        let new = union(old, window);
        if new == old {
            return;
        }
        let rows = (0..new.size.1).into_par_iter().map(|y| {
            let mut row = vec![0; header.channels.bytes_per_pixel * new.size.0];
            if let Some((y, to, from)) = overlap(new, y, old) {
                copy_columns(header, (&self.rows[part][y], old.size.0, from), (&mut row, new.size.0, to));
            }
            row
        });
        self.rows[part] = rows.collect();
        (self.headers[part].layer_size, self.headers[part].own_attributes.layer_position) = (new.size, new.position);
    }

    /// Writes scan lines with the file's own compression, or with ZIP in place of one that would change samples.
    pub fn write(&self, path: &Path) -> exr::error::UnitResult {
        let headers = self.headers.iter().map(|header| {
            let compression = if header.compression.may_loose_data() { Compression::ZIP16 } else { header.compression };
            header.clone().with_encoding(compression, BlockDescription::ScanLines, LineOrder::Increasing)
        });
        let mut file = BufWriter::new(File::create(path)?);
        block::write(&mut file, headers.collect(), false, |meta, writer| {
            let blocks: Vec<_> = block::enumerate_ordered_header_block_indices(&meta.headers).collect();
            let (mut ready, mut batches) =
                (Vec::new(), blocks.chunks(blocks.len().div_ceil(4).max(2 * rayon::current_num_threads())));
            // One batch is written while the next is compressed.
            loop {
                let next = batches.next().unwrap_or_default().par_iter().with_max_len(1).map(|&(number, index)| {
                    let data = self.rows[index.layer][index.pixel_position.1..][..index.pixel_size.1].concat();
                    Ok((number, compress(&meta.headers, index, data)?))
                });
                let (written, next) = rayon::join(
                    || ready.into_iter().try_for_each(|(number, chunk)| writer.write_chunk(number, chunk)),
                    || next.collect::<exr::error::Result<Vec<_>>>(),
                );
                ready = written.and(next)?;
                if ready.is_empty() {
                    return Ok(());
                }
            }
        })?;
        Ok(std::io::Write::flush(&mut file)?)
    }
}
