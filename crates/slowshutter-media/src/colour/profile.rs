//! ICC profiles: what one says of light, and one for a gamut and a curve.

use moxcms::{
    ColorProfile, DataColorSpace, LocalizableString, Matrix3d, ProfileText, ToneReprCurve, XyY, Xyzd, adapt_to_d50_d,
};
use slowshutter::{Alpha, Depth, Format, Frame, FrameMut, Layout, Transfer, convert};

use super::{Gamut, curve_of_tag, hdr_profile};
use crate::av::transfer_of_code;

/// Codes from black to white at which a curve is tabled, in even steps of a 16-bit code.
pub(super) const STEPS: usize = 256;
/// How far a curve may be from a profile's and still stand for it, in units of white on a gamma of 2.2.
const CLOSE_ENOUGH: f32 = 2.0 / 255.0;
/// The white of a display profile, to the digit that ICC.1 gives, since readers compare it exactly.
const D50: Xyzd = Xyzd { x: 0.9642, y: 1.0, z: 0.8249 };

/// What a profile says.
pub(crate) enum Meaning {
    /// Its primaries, and one curve for all channels.
    Simple(Gamut, Transfer),
    /// Only the profile itself can turn its codes into colours: CMYK, tables, or a curve for each channel.
    Complex(Box<ColorProfile>),
    /// It cannot be read.
    Unknown,
}

impl Meaning {
    pub fn of(icc: &[u8]) -> Self {
        let Ok(profile) = ColorProfile::new_from_slice(icc) else { return Self::Unknown };
        let (gamut, curves) = match profile.color_space {
            DataColorSpace::Gray => (Some(Gamut::BT709), [&profile.gray_trc; 3]),
            DataColorSpace::Rgb => (
                Gamut::of_colorants(profile.colorant_matrix()),
                [&profile.red_trc, &profile.green_trc, &profile.blue_trc],
            ),
            _ => (None, [&None; 3]),
        };
        let simple = gamut.and_then(|gamut| {
            let tagged = profile.cicp.map(|cicp| curve_of_tag(transfer_of_code(cicp.transfer_characteristics as u8)));
            let is_hdr =
                |transfer: &Transfer| tagged == Some(*transfer) || hdr_profile::is_named_in(&profile, *transfer);
            let hdr = [Transfer::Pq, Transfer::Hlg].into_iter().find(is_hdr);
            Some(Self::Simple(gamut, hdr.or_else(|| fit(curves))?))
        });
        simple.unwrap_or_else(|| Self::Complex(Box::new(profile)))
    }
}

/// Whether a profile is for grey, for RGB, or (`None`) for inks.
pub(super) fn is_for_grey(icc: &[u8]) -> Option<bool> {
    match icc.get(16..20)? {
        b"GRAY" => Some(true),
        b"CMYK" => None,
        _ => Some(false),
    }
}

/// The kernels' curve that is nearest to a profile's three, if it is close to them all.
fn fit(curves: [&Option<ToneReprCurve>; 3]) -> Option<Transfer> {
    let perceived = |light: f32| light.max(0.0).powf(1.0 / 2.2);
    let mut tables = Vec::new();
    for curve in curves {
        let curve = curve.as_ref()?.make_linear_evaluator().ok()?;
        tables.push(std::array::from_fn::<_, STEPS, _>(|step| curve.evaluate_value(step as f32 / (STEPS - 1) as f32)));
    }
    let error = |transfer: &Transfer| {
        // The darkest codes are left out: tables round them, and colour engines limit their slope.
        let light = light_of_codes(*transfer).unwrap_or([f32::MAX; STEPS]);
        let pairs = tables.iter().flat_map(|table| table.iter().zip(light).skip(16).step_by(4));
        pairs.map(|(own, fitted)| (perceived(*own) - perceived(fitted)).abs()).fold(0.0, f32::max)
    };
    // For an offset, the gamma that is right in the middle of the range.
    let with_offset = |offset: f32| {
        let code = (STEPS / 2) as f32 / (STEPS - 1) as f32;
        let gamma = tables[1][STEPS / 2].ln() / ((code + offset) / (1.0 + offset)).ln();
        if offset > 0.0 { Transfer::OffsetGamma { gamma, offset } } else { Transfer::Gamma(gamma) }
    };
    let usual = [Transfer::Srgb, Transfer::Linear, Transfer::Gamma(2.2), Transfer::BT1886, with_offset(0.0)];
    usual.into_iter().find(|transfer| error(transfer) < CLOSE_ENOUGH / 4.0).or_else(|| {
        let fitted = (0..60).map(|n| with_offset(n as f32 / 200.0)).map(|transfer| (error(&transfer), transfer));
        fitted
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|(error, _)| *error < CLOSE_ENOUGH)
            .map(|(_, transfer)| transfer)
    })
}

/// A profile for RGB of this gamut, or for grey without one.
pub(super) fn build(gamut: Option<Gamut>, curve: ToneReprCurve, name: &str) -> ColorProfile {
    let mut profile = ColorProfile::new_gray_with_gamma(1.0);
    profile.gray_trc = Some(curve.clone());
    if let Some(gamut) = gamut {
        let ([x, y, z], white) = (gamut.colorants().v, gamut.0[3]);
        profile = ColorProfile::new_srgb();
        [profile.red_colorant, profile.green_colorant, profile.blue_colorant] =
            [0, 1, 2].map(|n| Xyzd { x: x[n], y: y[n], z: z[n] });
        profile.chromatic_adaptation =
            Some(adapt_to_d50_d(Matrix3d::IDENTITY, XyY { x: white[0], y: white[1], yb: 1.0 }));
        (profile.red_trc, profile.green_trc, profile.blue_trc) =
            (Some(curve.clone()), Some(curve.clone()), Some(curve));
    }
    (profile.white_point, profile.media_white_point, profile.cicp) = (D50, Some(D50), None);
    (profile.description, profile.copyright) = (text(name), text("No copyright"));
    profile
}

/// As a file holds it.
pub(super) fn encode(profile: &ColorProfile) -> Option<Vec<u8>> {
    let mut bytes = profile.encode().ok()?;
    // The encoder writes the time of day here, which would make each run's files differ.
    bytes[24..36].copy_from_slice([2027u16, 1, 1, 0, 0, 0].map(u16::to_be_bytes).as_flattened());
    Some(bytes)
}

/// The profile of code values in a display's curve, for RGB of this gamut or for grey without one.
pub(super) fn describing(gamut: Option<Gamut>, transfer: Transfer) -> Option<Vec<u8>> {
    let with_toe = |gamma: f32, offset: f32, slope: f32, knee: f32| {
        vec![gamma, 1.0 / (1.0 + offset), offset / (1.0 + offset), slope, knee]
    };
    let curve = match transfer {
        Transfer::Linear => ToneReprCurve::Parametric(vec![1.0]),
        Transfer::Gamma(gamma) => ToneReprCurve::Parametric(vec![gamma]),
        Transfer::Srgb => ToneReprCurve::Parametric(with_toe(2.4, 0.055, 1.0 / 12.92, 0.04045)),
        _ => ToneReprCurve::Lut(light_of_codes(transfer).ok()?.map(|light| (65535.0 * light).round() as u16).to_vec()),
    };
    let primaries = gamut.and_then(Gamut::tag).and_then(|tag| tag.name()).unwrap_or("own");
    encode(&build(gamut, curve, &format!("{primaries} primaries, {transfer} curve")))
}

/// Padded to whole four-byte words. The encoder pads no tag, and libpng drops a profile that is not aligned.
pub(super) fn text(words: &str) -> Option<ProfileText> {
    let padded = format!("{words:width$}", width = words.len().next_multiple_of(2));
    Some(ProfileText::Localizable(vec![LocalizableString::new("en".into(), "US".into(), padded)]))
}

pub(super) fn light_of_codes(transfer: Transfer) -> Result<[f32; STEPS], slowshutter::Error> {
    let coded = Format { layout: Layout::Grey, depth: Depth::Bits(16), alpha: Alpha::None, transfer };
    let linear = Format { depth: Depth::Float, transfer: Transfer::Linear, ..coded };
    let (codes, mut light) = (std::array::from_fn::<_, STEPS, _>(|step| step as u16 * 257), [0.0; STEPS]);
    let source = Frame::packed(STEPS, 1, coded, bytemuck::cast_slice(&codes))?;
    convert(&source, &mut FrameMut::packed(STEPS, 1, linear, bytemuck::cast_slice_mut(&mut light))?)?;
    Ok(light)
}
