use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock};
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::header::Header;
use exr::prelude::Compression;

/// Compresses some scan lines. ZIP, which most renderers write, goes through libdeflate for its speed.
pub(super) fn compress(headers: &[Header], index: BlockIndex, data: Vec<u8>) -> exr::error::Result<Chunk> {
    let header = &headers[index.layer];
    if !matches!(header.compression, Compression::ZIP1 | Compression::ZIP16) || cfg!(target_endian = "big") {
        return UncompressedBlock { index, data }.compress_to_chunk(headers);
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
        Err(_) => packed = data,
    }
    let y_coordinate = header.own_attributes.layer_position.1 + index.pixel_position.1 as i32;
    let lines = CompressedScanLineBlock { y_coordinate, compressed_pixels_le: packed };
    Ok(Chunk { layer_index: index.layer, compressed_block: CompressedBlock::ScanLine(lines) })
}
