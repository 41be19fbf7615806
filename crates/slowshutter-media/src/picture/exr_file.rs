//! A whole OpenEXR file in memory, sample for sample as it is stored.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::ops::Range;
use std::path::Path;

use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock};
use exr::block::writer::ChunksWriter;
use exr::block::{self, BlockIndex, UncompressedBlock};
use exr::meta::attribute::{IntegerBounds, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData};
use exr::prelude::{Compression, Vec2, f16};
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;
use slowshutter::check_size;

use crate::error::Context;
use crate::{Error, Result};

/// A rectangle of pixels, in the file's own coordinates.
pub(crate) type Window = IntegerBounds;

/// A part, and a channel's place in it.
pub(crate) type ChannelId = (usize, usize);

#[derive(Clone)]
pub(crate) struct ExrFile {
    pub headers: Vec<Header>,
    /// Each part's rows. A row holds all of one channel's samples, then all of the next's.
    rows: Vec<Vec<u8>>,
}

/// The smallest window that holds both.
pub(crate) fn union(a: Window, b: Window) -> Window {
    let (start, end) = (a.position.min(b.position), a.end().max(b.end()));
    Window::new(start, ((end.0.abs_diff(start.0)) as usize, (end.1.abs_diff(start.1)) as usize))
}

/// For row `y` of `own`: the row of `other` that lies there, and the columns that they share, counted in each.
pub(crate) fn overlap(own: Window, y: usize, other: Window) -> Option<(usize, Range<usize>, Range<usize>)> {
    let row = usize::try_from(i64::from(own.position.1) + y as i64 - i64::from(other.position.1)).ok()?;
    let (start, end) = (own.position.0.max(other.position.0), own.end().0.min(other.end().0));
    let within = |window: Window| (start - window.position.0) as usize..(end - window.position.0) as usize;
    (row < other.size.1 && start < end).then(|| (row, within(own), within(other)))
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

/// Compresses some scan lines. ZIP, which most renderers write, goes through libdeflate for its speed.
fn compress(headers: &[Header], index: BlockIndex, data: &[u8]) -> exr::error::Result<Chunk> {
    let header = &headers[index.layer];
    if !matches!(header.compression, Compression::ZIP1 | Compression::ZIP16) || cfg!(target_endian = "big") {
        return UncompressedBlock { index, data: data.to_vec() }.compress_to_chunk(headers);
    }
    // OpenEXR puts the even bytes before the odd ones, and deflates each one's difference from the last, plus 128.
    let pairs = data.as_chunks::<2>().0;
    let sorted: Vec<_> = pairs.iter().map(|pair| pair[0]).chain(pairs.iter().map(|pair| pair[1])).collect();
    let steps = sorted[1..].iter().zip(&sorted).map(|(byte, last)| byte.wrapping_sub(*last) ^ 128);
    let steps: Vec<_> = sorted[..1].iter().copied().chain(steps).collect();
    let mut packed = vec![0; data.len() - 1];
    let level = libdeflater::CompressionLvl::new(2).unwrap_or_default();
    match libdeflater::Compressor::new(level).zlib_compress(&steps, &mut packed) {
        Ok(length) => packed.truncate(length),
        // What would not shrink is stored as it is.
        Err(_) => packed = data.to_vec(),
    }
    let y_coordinate = header.own_attributes.layer_position.1 + index.pixel_position.1 as i32;
    let lines = CompressedScanLineBlock { y_coordinate, compressed_pixels_le: packed };
    Ok(Chunk { layer_index: index.layer, compressed_block: CompressedBlock::ScanLine(lines) })
}

impl ExrFile {
    pub fn read(path: &Path) -> Result<Self> {
        let headers = read_headers(path)?;
        crate::memory::check(path, headers.iter().map(|own| 3.0 * (row_bytes(own) * own.layer_size.1) as f64).sum())?;
        let reader = block::read(BufReader::new(File::open(path).reading(path)?), false).reading(path)?;
        let meta = reader.meta_data().clone();
        let chunks = reader.all_chunks(false).and_then(Iterator::collect::<exr::error::Result<Vec<_>>>);
        let blocks =
            chunks.reading(path)?.into_par_iter().map(|own| UncompressedBlock::decompress_chunk(own, &meta, false));
        let blocks = blocks.collect::<exr::error::Result<Vec<_>>>().reading(path)?;
        let mut rows: Vec<_> = headers.iter().map(|header| vec![0; row_bytes(header) * header.layer_size.1]).collect();
        for UncompressedBlock { index, data } in blocks.into_iter().filter(|block| block.index.level == Vec2(0, 0)) {
            let (header, Vec2(x, y), width) = (&headers[index.layer], index.pixel_position, index.pixel_size.0);
            let lines = data.chunks_exact(header.channels.bytes_per_pixel * width);
            for (line, row) in lines.zip(rows[index.layer].chunks_mut(row_bytes(header)).skip(y)) {
                copy_columns(header, (line, width, 0..width), (row, header.layer_size.0, x..x + width));
            }
        }
        Ok(Self { headers, rows })
    }

    pub fn display_window(&self) -> Window {
        self.headers[0].shared_attributes.display_window
    }

    /// Reads a channel's samples within `window`, row by row. Where the file has none, `values` stay as they are.
    pub fn get(&self, (part, channel): ChannelId, window: Window, values: &mut [f32]) {
        let header = &self.headers[part];
        let bytes = bytes_of(header, channel, header.layer_size.0);
        values.par_chunks_mut(window.size.0).enumerate().for_each_init(Vec::new, |halves, (y, values)| {
            let Some((y, to, from)) = overlap(window, y, header.data_window()) else { return };
            let (stored, values) = (&self.rows[part][y * row_bytes(header)..][bytes.clone()], &mut values[to]);
            match header.channels.list[channel].sample_type {
                SampleType::F16 => {
                    halves.clear();
                    halves.extend(stored.as_chunks().0[from].iter().map(|bytes| f16::from_ne_bytes(*bytes)));
                    halves.convert_to_f32_slice(values);
                }
                SampleType::F32 => {
                    bytemuck::cast_slice_mut(values).copy_from_slice(&stored.as_chunks::<4>().0[from]);
                }
                SampleType::U32 => {
                    let numbers = stored.as_chunks().0[from].iter().map(|bytes| u32::from_ne_bytes(*bytes) as f32);
                    values.iter_mut().zip(numbers).for_each(|(value, number)| *value = number);
                }
            }
        });
    }

    /// The reverse of [`Self::get`], for a half or float channel.
    pub fn set(&mut self, (part, channel): ChannelId, window: Window, values: &[f32]) {
        let header = &self.headers[part];
        let bytes = bytes_of(header, channel, header.layer_size.0);
        self.rows[part].par_chunks_mut(row_bytes(header)).enumerate().for_each_init(Vec::new, |halves, (y, row)| {
            let Some((y, to, from)) = overlap(header.data_window(), y, window) else { return };
            let (stored, values) = (&mut row[bytes.clone()], &values[y * window.size.0..][from]);
            if header.channels.list[channel].sample_type == SampleType::F16 {
                halves.resize(values.len(), f16::ZERO);
                halves.convert_from_f32_slice(values);
                let finite = |half: &f16| if half.is_infinite() { f16::MAX.copysign(*half) } else { *half };
                stored.as_chunks_mut().0[to]
                    .iter_mut()
                    .zip(&*halves)
                    .for_each(|(to, half)| *to = finite(half).to_ne_bytes());
            } else {
                stored.as_chunks_mut::<4>().0[to].copy_from_slice(bytemuck::cast_slice(values));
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
        let mut rows = vec![0; header.channels.bytes_per_pixel * new.size.area()];
        for (y, row) in rows.chunks_mut(header.channels.bytes_per_pixel * new.size.0).enumerate() {
            if let Some((y, to, from)) = overlap(new, y, old) {
                copy_columns(
                    header,
                    (&self.rows[part][y * row_bytes(header)..], old.size.0, from),
                    (row, new.size.0, to),
                );
            }
        }
        self.rows[part] = rows;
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
            let chunks = blocks.into_par_iter().map(|(number, index)| {
                let row = row_bytes(&meta.headers[index.layer]);
                let data = &self.rows[index.layer][index.pixel_position.1 * row..][..index.pixel_size.1 * row];
                Ok((number, compress(&meta.headers, index, data)?))
            });
            let chunks = chunks.collect::<exr::error::Result<Vec<_>>>()?;
            chunks.into_iter().try_for_each(|(number, chunk)| writer.write_chunk(number, chunk))
        })?;
        Ok(std::io::Write::flush(&mut file)?)
    }
}
