//! A colour profile that lets an ordinary viewer show PQ or HLG code values.

use std::sync::Arc;

use moxcms::{ColorProfile, ProfileText, ToneReprCurve, Transform8BitExecutor};
use slowshutter::{Alpha, Transfer};

use super::{Gamut, PAPER_WHITE, profile};

/// How abruptly highlights are rolled off. Paper shows at 63% of white, which leaves room for a bright sky.
const SHOULDER: f32 = 1.5;

fn name(transfer: Transfer) -> String {
    format!("{transfer} on an ordinary display")
}

/// `None` for any other curve.
pub(super) fn new(transfer: Transfer, gamut: Gamut) -> Option<ColorProfile> {
    // HLG is scene light, which a display of 1000 cd/m² shows through a gamma of 1.2 (ITU-R BT.2100).
    let (peak, gamma) = match transfer {
        Transfer::Pq => (10_000.0, 1.0),
        Transfer::Hlg => (1000.0, 1.2),
        _ => return None,
    };
    let shown = profile::light_of_codes(transfer).ok()?.map(|light| {
        let light = peak * light.powf(gamma) / PAPER_WHITE;
        // Mid-tones stay as they are, and highlights are rolled off toward white.
        (65535.0 * light / (1.0 + light.powf(SHOULDER)).powf(SHOULDER.recip())).round() as u16
    });
    Some(profile::build(Some(gamut), ToneReprCurve::Lut(shown.to_vec()), &name(transfer)))
}

/// Whether `profile` is the one that [`new`] makes for this curve.
pub(super) fn is_named_in(profile: &ColorProfile, transfer: Transfer) -> bool {
    matches!(&profile.description, Some(ProfileText::Localizable(texts))
        if texts.iter().any(|text| text.value.trim_end() == name(transfer)))
}

/// Turns rows of packed 8-bit RGB or RGBA into the sRGB that a viewer would show, for a file that can hold no profile.
pub(crate) fn tone_map(transfer: Transfer, gamut: Gamut, alpha: Alpha) -> Option<Arc<Transform8BitExecutor>> {
    let layout = if alpha == Alpha::None { moxcms::Layout::Rgb } else { moxcms::Layout::Rgba };
    new(transfer, gamut)?.create_transform_8bit(layout, &ColorProfile::new_srgb(), layout, Default::default()).ok()
}
