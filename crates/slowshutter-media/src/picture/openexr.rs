//! The picture in an OpenEXR file: its main colour pass, on its display window.

use std::path::Path;

use exr::meta::header::Header as Part;
use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use slowshutter::{Alpha, Format, Frame, FrameBuf, Layout};

use super::Header;
use super::exr_file::{ChannelId, ExrFile, Window, read_headers};
use crate::error::Context;
use crate::{Error, Result};

/// The part that has the picture, and the places of its red, green, blue and perhaps alpha among its channels.
fn find_picture(path: &Path, parts: &[Part]) -> Result<(usize, Vec<usize>)> {
    let mut found = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let names: Vec<String> = part.channels.list.iter().map(|channel| channel.name.to_string()).collect();
        let place = |name: String| names.iter().position(|other| other.eq_ignore_ascii_case(&name));
        for name in &names {
            let (pass, letters) = match name.char_indices().last() {
                Some((at, 'R' | 'r')) => (&name[..at], ["R", "G", "B", "A"]),
                Some((0, 'Y')) => ("", ["Y", "Y", "Y", "A"]),
                _ => continue,
            };
            let places: Vec<_> = letters.iter().map_while(|letter| place(format!("{pass}{letter}"))).collect();
            // Blender names the finished picture Composite, and each view layer's Combined.
            let rank = ["", "Composite.Combined.", "Combined."]
                .iter()
                .position(|main| pass == *main || !main.is_empty() && pass.ends_with(main));
            found.extend((places.len() >= 3).then_some((rank.unwrap_or(usize::MAX), index, places)));
        }
    }
    let (_, part, places) =
        found.into_iter().min().ok_or_else(|| Error::reading(path, "it has no R, G and B channels"))?;
    Ok((part, places))
}

/// The format of [`planes`].
pub(crate) fn format(channels: usize) -> Format {
    Format {
        layout: Layout::PlanarRgb,
        alpha: if channels > 3 { Alpha::Premultiplied } else { Alpha::None },
        ..Format::RGBA_FLOAT
    }
}

pub(super) fn inspect(path: &Path) -> Result<Header> {
    let parts = read_headers(path)?;
    let (part, places) = find_picture(path, &parts)?;
    Ok(Header {
        size: parts[part].shared_attributes.display_window.size.into(),
        format: format(places.len()),
        icc: None,
    })
}

/// One channel after another, within `window`.
pub(crate) fn planes(file: &ExrFile, channels: &[ChannelId], window: Window) -> Vec<f32> {
    let mut values = vec![0.0; channels.len() * window.size.area()];
    channels.iter().zip(values.chunks_mut(window.size.area())).for_each(|(own, plane)| file.get(*own, window, plane));
    values
}

pub(super) fn load(path: &Path) -> Result<FrameBuf> {
    let file = ExrFile::read(path)?;
    let ((part, places), window) = (find_picture(path, &file.headers)?, file.display_window());
    let values = planes(&file, &places.iter().map(|place| (part, *place)).collect::<Vec<_>>(), window);
    let frame = Frame::packed(window.size.0, window.size.1, format(places.len()), bytemuck::cast_slice(&values));
    Ok(frame.reading(path)?.to_buf())
}

/// Writes packed float RGB or RGBA.
pub(super) fn save(path: &Path, frame: &Frame) -> exr::error::UnitResult {
    let has_alpha = frame.format().alpha != Alpha::None;
    let value = |at: Vec2<usize>, channel| {
        f32::from_ne_bytes(frame.row(0, at.1).as_chunks().0[at.0 * (3 + usize::from(has_alpha)) + channel])
    };
    let (size, encoding) = (frame.size(), Encoding::SMALL_LOSSLESS);
    if has_alpha {
        let channels = SpecificChannels::rgba(|at| (value(at, 0), value(at, 1), value(at, 2), value(at, 3)));
        Image::from_encoded_channels(size, encoding, channels).write().to_file(path)
    } else {
        let channels = SpecificChannels::rgb(|at| (value(at, 0), value(at, 1), value(at, 2)));
        Image::from_encoded_channels(size, encoding, channels).write().to_file(path)
    }
}
