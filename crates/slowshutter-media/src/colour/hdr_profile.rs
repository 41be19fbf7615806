//! A colour profile that lets an ordinary viewer show PQ or HLG code values.

use std::sync::Arc;

use ffmpeg::color::Primaries;
use moxcms::{ColorProfile, LocalizableString, ProfileText, ToneReprCurve, Transform8BitExecutor, Xyzd};
use slowshutter::{Alpha, Depth, Format, Frame, FrameMut, Layout, Transfer, convert};

/// Codes from black to white, in even steps of a 16-bit code.
const STEPS: usize = 256;
/// The light of white paper in HDR, in cd/m² (ITU-R BT.2408).
const PAPER_WHITE: f32 = 203.0;
/// How abruptly highlights are rolled off. Paper shows at 63% of white, which leaves room for a bright sky.
const SHOULDER: f32 = 1.5;
/// The white of a display profile, to the digit that ICC.1 gives, since readers compare it exactly.
const D50: Xyzd = Xyzd { x: 0.9642, y: 1.0, z: 0.8249 };

/// `None` for any other curve.
fn profile(transfer: Transfer, primaries: Primaries) -> Option<ColorProfile> {
    // HLG is scene light, which a display of 1000 cd/m² shows through a gamma of 1.2 (ITU-R BT.2100).
    let (peak, gamma) = match transfer {
        Transfer::Pq => (10_000.0, 1.0),
        Transfer::Hlg => (1000.0, 1.2),
        _ => return None,
    };
    let shown = light_of_codes(transfer).ok()?.map(|light| {
        let light = peak * light.powf(gamma) / PAPER_WHITE;
        // Mid-tones stay as they are, and highlights are rolled off toward white.
        (65535.0 * light / (1.0 + light.powf(SHOULDER)).powf(SHOULDER.recip())).round() as u16
    });
    let mut profile = match primaries {
        Primaries::BT709 => ColorProfile::new_srgb(),
        Primaries::SMPTE432 => ColorProfile::new_display_p3(),
        _ => ColorProfile::new_bt2020(),
    };
    let curve = Some(ToneReprCurve::Lut(shown.to_vec()));
    (profile.red_trc, profile.green_trc, profile.blue_trc, profile.cicp) = (curve.clone(), curve.clone(), curve, None);
    (profile.white_point, profile.media_white_point) = (D50, Some(D50));
    (profile.description, profile.copyright) =
        (text(&format!("{transfer} on an ordinary display")), text("No copyright"));
    Some(profile)
}

/// The profile as a file holds it.
pub(crate) fn hdr_profile(transfer: Transfer, primaries: Primaries) -> Option<Vec<u8>> {
    let mut bytes = profile(transfer, primaries)?.encode().ok()?;
    // The encoder writes the time of day here, which would make each run's files differ.
    bytes[24..36].copy_from_slice([2027u16, 1, 1, 0, 0, 0].map(u16::to_be_bytes).as_flattened());
    Some(bytes)
}

/// Turns rows of packed 8-bit RGB or RGBA into the sRGB that a viewer would show, for a file that can hold no profile.
pub(crate) fn tone_map(transfer: Transfer, primaries: Primaries, alpha: Alpha) -> Option<Arc<Transform8BitExecutor>> {
    let layout = if alpha == Alpha::None { moxcms::Layout::Rgb } else { moxcms::Layout::Rgba };
    profile(transfer, primaries)?
        .create_transform_8bit(layout, &ColorProfile::new_srgb(), layout, Default::default())
        .ok()
}

/// Padded to whole four-byte words. The encoder pads no tag, and libpng drops a profile that is not aligned.
fn text(words: &str) -> Option<ProfileText> {
    let padded = format!("{words:width$}", width = words.len().next_multiple_of(2));
    Some(ProfileText::Localizable(vec![LocalizableString::new("en".into(), "US".into(), padded)]))
}

fn light_of_codes(transfer: Transfer) -> Result<[f32; STEPS], slowshutter::Error> {
    let coded = Format { layout: Layout::Grey, depth: Depth::Bits(16), alpha: Alpha::None, transfer };
    let linear = Format { depth: Depth::Float, transfer: Transfer::Linear, ..coded };
    let (codes, mut light) = (std::array::from_fn::<_, STEPS, _>(|step| step as u16 * 257), [0.0; STEPS]);
    let source = Frame::packed(STEPS, 1, coded, bytemuck::cast_slice(&codes))?;
    convert(&source, &mut FrameMut::packed(STEPS, 1, linear, bytemuck::cast_slice_mut(&mut light))?)?;
    Ok(light)
}
