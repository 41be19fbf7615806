//! Writes JPEG on all threads. A restart marker makes a decoder begin afresh, so strips can be coded apart.

use std::io::Write;

use jpeg_encoder::{ColorType, Encoder, EncodingError, PixelDensity, PixelDensityUnit, SamplingFactor};
use rayon::prelude::*;
use slowshutter::{Frame, Layout};

use super::Metadata;

const QUALITY: u8 = 95;
/// Rows in a strip. Its blocks of 8 by 8 pixels are counted in 16 bits.
const STRIP_ROWS: usize = 64;

const START_OF_FRAME: u8 = 0xc0;
const FIRST_RESTART: u8 = 0xd0;
pub(super) const END: [u8; 2] = [0xff, 0xd9];

/// The marker of each segment before the coded pixels, and where it starts and ends.
pub(super) fn segments(bytes: &[u8]) -> impl Iterator<Item = (u8, usize, usize)> {
    let at = |start: usize| match *bytes.get(start..start + 4)? {
        [0xff, marker @ (0xc0..=0xcf | 0xda..=0xfe), high, low] => {
            Some((marker, start, start + 2 + usize::from(u16::from_be_bytes([high, low]))))
        }
        _ => None,
    };
    std::iter::successors(at(2), move |(.., end)| at(*end))
}

/// A pixel's width and height, from the first bytes of a JFIF file. Without a unit, FFmpeg takes the two numbers as
/// that; with one, they are pixels in an inch or a centimetre.
pub(super) fn pixel_shape(head: &[u8; 18]) -> Option<[u16; 2]> {
    let [across, down] = [14, 16].map(|at| u16::from_be_bytes([head[at], head[at + 1]]));
    head[6..].starts_with(b"JFIF\0").then_some(if head[13] == 0 { [across, down] } else { [down, across] })
}

/// Takes packed 8-bit grey or RGB.
pub(super) fn save(file: &mut impl Write, frame: &Frame, metadata: &Metadata) -> Result<(), EncodingError> {
    let (width, height) = frame.size();
    let colour = if frame.format().layout == Layout::Grey { ColorType::Luma } else { ColorType::Rgb };
    let strips = (0..height).into_par_iter().step_by(STRIP_ROWS).map(|top| {
        let rows: Vec<_> = (top..height.min(top + STRIP_ROWS)).map(|y| frame.row(0, y)).collect();
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes, QUALITY);
        encoder.set_sampling_factor(SamplingFactor::F_1_1);
        encoder.set_restart_interval((width.div_ceil(8) * STRIP_ROWS / 8) as u16);
        if top == 0 {
            if let Some([width, height]) = metadata.aspect {
                encoder
                    .set_density(PixelDensity { density: (width, height), unit: PixelDensityUnit::PixelAspectRatio });
            }
            metadata.exif.to_bytes().map_or(Ok(()), |exif| encoder.add_exif_metadata(&exif))?;
            metadata.tags.icc.as_ref().map_or(Ok(()), |icc| encoder.add_icc_profile(icc))?;
        }
        encoder.encode(&rows.concat(), width as u16, rows.len() as u16, colour)?;
        Ok(bytes)
    });
    for (n, mut bytes) in strips.collect::<Result<Vec<_>, EncodingError>>()?.into_iter().enumerate() {
        let mut start = 0;
        if n == 0 {
            let (_, at, _) = segments(&bytes).find(|own| own.0 == START_OF_FRAME).expect("a JPEG has a frame");
            bytes[at + 5..at + 7].copy_from_slice(&(height as u16).to_be_bytes());
        } else {
            (.., start) = segments(&bytes).last().expect("a JPEG has a scan");
            file.write_all(&[0xff, FIRST_RESTART + ((n - 1) % 8) as u8])?;
        }
        file.write_all(&bytes[start..bytes.len() - END.len()])?;
    }
    Ok(file.write_all(&END)?)
}
