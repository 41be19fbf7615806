//! A colour profile that lets an ordinary viewer show PQ or HLG code values.

use ffmpeg::color::Primaries;
use moxcms::{ColorProfile, LocalizableString, ProfileText, ToneReprCurve};
use slowshutter::{Alpha, Depth, Format, Frame, FrameMut, Layout, Transfer, convert};

/// Codes from black to white, in even steps of a 16-bit code.
const STEPS: usize = 256;
/// The light of white paper in HDR, in cd/m² (ITU-R BT.2408).
const PAPER_WHITE: f32 = 203.0;
/// How abruptly highlights are rolled off. Paper shows at 63% of white, which leaves room for a bright sky.
const SHOULDER: f32 = 1.5;

/// `None` for any other curve.
pub(crate) fn hdr_profile(transfer: Transfer, primaries: Primaries) -> Option<Vec<u8>> {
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
    let name = LocalizableString::new("en".into(), "US".into(), format!("{transfer} on an ordinary display"));
    profile.description = Some(ProfileText::Localizable(vec![name]));
    profile.encode().ok()
}

fn light_of_codes(transfer: Transfer) -> Result<[f32; STEPS], slowshutter::Error> {
    let coded = Format { layout: Layout::Grey, depth: Depth::Bits(16), alpha: Alpha::None, transfer };
    let linear = Format { depth: Depth::Float, transfer: Transfer::Linear, ..coded };
    let (codes, mut light) = (std::array::from_fn::<_, STEPS, _>(|step| step as u16 * 257), [0.0; STEPS]);
    let source = Frame::packed(STEPS, 1, coded, bytemuck::cast_slice(&codes))?;
    convert(&source, &mut FrameMut::packed(STEPS, 1, linear, bytemuck::cast_slice_mut(&mut light))?)?;
    Ok(light)
}
