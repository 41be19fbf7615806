//! OpenEXR files, and the picture in one: its main colour pass, on its display window.

mod compress;
mod file;
mod window;

use std::path::Path;

use exr::meta::attribute::{ChannelDescription, Chromaticities, SampleType};
use exr::meta::header::Header as Part;
use exr::prelude::{Compression, Vec2};
use slowshutter::{Alpha, Format, Frame, FramePool, Layout, PooledFrame};

pub(crate) use self::file::{ChannelId, ExrFile, read_headers};
pub(crate) use self::window::{Window, overlap, union};
use super::{Header, Metadata};
use crate::colour::{Colour, Gamut};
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

/// The format of so many [planes](ExrFile::planes).
fn format(channels: usize) -> Format {
    Format {
        layout: if channels == 1 { Layout::Grey } else { Layout::PlanarRgb },
        alpha: if channels > 3 { Alpha::Premultiplied } else { Alpha::None },
        ..Format::RGBA_FLOAT
    }
}

pub(super) fn inspect(path: &Path) -> Result<Header> {
    let parts = read_headers(path)?;
    let (part, places) = find_picture(path, &parts)?;
    let (shared, mut colour) = (&parts[part].shared_attributes, Colour::srgb());
    colour.set_gamut(gamut(&parts[part]));
    Ok(Header {
        size: shared.display_window.size.into(),
        format: format(places.len()),
        colour,
        aspect: shared.pixel_aspect.into(),
    })
}

fn gamut(part: &Part) -> Gamut {
    let points = part.shared_attributes.chromaticities.map(|own| [own.red, own.green, own.blue, own.white]);
    points.and_then(|points| Gamut(points.map(|Vec2(x, y)| [x.into(), y.into()])).checked()).unwrap_or(Gamut::BT709)
}

/// Reads it into a frame that is `like` its own format.
pub(super) fn load(path: &Path, like: impl Fn(Format) -> Format, pool: &FramePool) -> Result<(PooledFrame, Gamut)> {
    let file = ExrFile::read(path)?;
    let ((part, places), window) = (find_picture(path, &file.headers)?, file.display_window());
    let channels: Vec<_> = places.into_iter().map(|place| (part, place)).collect();
    let mut frame = pool.take(window.size.into(), like(format(channels.len())))?;
    file.fill(&channels, window, frame.floats_mut());
    Ok((frame, gamut(&file.headers[part])))
}

/// Writes a frame in a [`format`].
pub(super) fn save(path: &Path, frame: &Frame, metadata: &Metadata) -> exr::error::UnitResult {
    // A file's channels are in alphabetical order.
    let planes =
        [("A", 3), ("B", 2), ("G", 1), ("R", 0)].into_iter().filter(|(_, plane)| *plane < frame.format().planes());
    let channels = planes.clone().map(|(name, _)| ChannelDescription::named(name, SampleType::F32));
    let mut part = Part::new("picture".into(), frame.size(), channels.collect());
    (part.own_attributes.layer_name, part.compression) = (None, Compression::ZIP16);
    let [red, green, blue, white] = metadata.gamut.0.map(|[x, y]| Vec2(x as f32, y as f32));
    part.shared_attributes.chromaticities = Some(Chromaticities { red, green, blue, white });
    part.shared_attributes.pixel_aspect =
        metadata.aspect.map_or(1.0, |[width, height]| f32::from(width) / f32::from(height));
    let (window, mut file) = (part.data_window(), ExrFile::blank(part));
    for (channel, (_, plane)) in planes.enumerate() {
        file.set((0, channel), window, |y| frame.row(plane, y));
    }
    file.write(path)
}
