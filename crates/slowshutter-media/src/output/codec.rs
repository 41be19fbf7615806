//! Chooses the video encoder, its pixel format and its settings.

use ffmpeg::codec::Id;
use ffmpeg::format::Pixel;
use ffmpeg::{Codec, Dictionary, encoder};
use slowshutter::{Alpha, Chroma, Depth, Format, Layout, Matrix, Range, Yuv};

use super::adapter::with_alpha;
use super::container::Container;
use super::rate_control;
use crate::av::{self, Pixels};
use crate::clip::Clip;
use crate::colour::Gamut;
use crate::timing::Timing;
use crate::{Error, Observer, Result, Setting, Settings, message};

/// The words that name a codec, each with its encoders, best first.
const FAMILIES: [(&str, &[&str]); 8] = [
    ("h264", &["libx264", "h264_videotoolbox", "libopenh264", "h264_mf"]),
    ("hevc", &["libx265", "hevc_videotoolbox"]),
    ("h265", &["libx265", "hevc_videotoolbox"]),
    ("av1", &["libsvtav1", "libaom-av1", "librav1e"]),
    ("vp9", &["libvpx-vp9"]),
    ("prores", &["prores_ks"]),
    ("dnxhr", &["dnxhd"]),
    ("ffv1", &["ffv1"]),
];

/// More threads than this are refused by some encoders.
const MOST_ENCODER_THREADS: usize = 64;

pub(super) struct Choice {
    pub codec: Codec,
    /// What the encoder takes, or what is uploaded for it.
    pub pixel: Pixel,
    /// The same as a kernel format, with its matrix and range.
    pub format: Format,
    pub uploads: bool,
}

/// The user's own options for the encoder.
pub(super) fn own_options(settings: &Settings) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    settings.encoder_option.iter().flatten().map(|option| (&*option.key, &*option.value))
}

fn chroma(format: Format) -> Chroma {
    if let Layout::Yuv(yuv) = format.layout { yuv.chroma } else { Chroma::Full }
}

/// The codec that holds what the source has, and plays most widely.
fn default_codec(container: &Container, clip: &Clip, source: Option<Id>) -> &'static str {
    let (has_alpha, bits) = (clip.format.alpha != Alpha::None && source != Some(Id::GIF), clip.format.depth.bits());
    match container.muxer {
        "gif" => "gif",
        "webm" => "vp9",
        "mov" if has_alpha || source == Some(Id::PRORES) => "prores",
        "mov" if source == Some(Id::DNXHD) => "dnxhr",
        "matroska" if has_alpha || bits > 12 => "ffv1",
        "avi" if has_alpha || bits > 8 => "ffv1",
        // x265 takes no picture smaller than its blocks.
        _ if bits > 8 && clip.size.0.min(clip.size.1) >= 64 => "hevc",
        _ => "h264",
    }
}

fn find(word: &str) -> Result<Codec> {
    let family = FAMILIES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, encoders)| *encoders);
    let found = family.unwrap_or(&[word]).iter().find_map(|name| encoder::find_by_name(name));
    found.filter(Codec::is_video).ok_or_else(|| {
        Error::usage(message![Setting::Codec, format!(" {word}: this FFmpeg has no such video encoder")])
            .hint("use h264, hevc, av1, vp9, prores, dnxhr, ffv1, or a name from `ffmpeg -encoders`")
    })
}

/// What the encoder would best be given, if it took everything.
fn wanted(codec: Codec, container: &Container, clip: &Clip) -> Format {
    let (source, id) = (clip.format, codec.id());
    let is_for_delivery = matches!(id, Id::H264 | Id::HEVC | Id::AV1 | Id::VP8 | Id::VP9);
    let matrix = if clip.colour.gamut == Gamut::BT2020 { Matrix::BT2020 } else { Matrix::BT709 };
    let (mut yuv, mut depth) = match source.layout {
        _ if id == Id::GIF => return with_alpha(Format { alpha: source.alpha, ..Format::RGB8 }, true),
        Layout::Yuv(yuv) => (yuv, source.depth),
        _ if !is_for_delivery && !matches!(id, Id::PRORES | Id::DNXHD) => {
            return with_alpha(Format { depth: Depth::Bits(source.depth.bits().min(16)), ..source }, true);
        }
        // Of what RGB could become, only 4:2:0 plays everywhere. What plays Matroska plays it all.
        layout => {
            let is_full = !is_for_delivery || container.muxer == "matroska" && layout != Layout::Grey;
            let yuv =
                Yuv { chroma: if is_full { Chroma::Full } else { Chroma::Quarter }, matrix, range: Range::Limited };
            (yuv, Depth::Bits(if source.depth == Depth::Bits(8) { 8 } else { 10 }))
        }
    };
    // Encoders list all that any card takes. This is what every card does.
    if is_for_delivery && rate_control::hardware(codec.name()).is_some() {
        let is_deep = depth != Depth::Bits(8) && !matches!(id, Id::H264 | Id::VP8);
        (yuv.chroma, depth) = (Chroma::Quarter, Depth::Bits(if is_deep { 10 } else { 8 }));
        return with_alpha(Format { layout: Layout::Yuv(yuv), depth, ..source }, false);
    }
    // H.264 and HEVC halve chroma only over whole pairs of pixels.
    let (odd_width, odd_height) = (clip.size.0 % 2 == 1, clip.size.1 % 2 == 1);
    if matches!(id, Id::H264 | Id::HEVC) && (odd_width || odd_height && yuv.chroma == Chroma::Quarter) {
        yuv.chroma = Chroma::Full;
    }
    if id == Id::VP9 && source.alpha != Alpha::None {
        (yuv.chroma, depth) = (Chroma::Quarter, Depth::Bits(8));
    }
    if id == Id::MJPEG {
        (yuv.range, yuv.matrix) = (Range::Full, Matrix::BT601);
    } else if !is_for_delivery && id != Id::FFV1 {
        yuv.range = Range::Limited;
    }
    with_alpha(Format { layout: Layout::Yuv(yuv), depth, ..source }, true)
}

impl Choice {
    /// `source` is the codec that the clip came in.
    pub fn new(settings: &Settings, container: &Container, clip: &Clip, source: Option<Id>) -> Result<Self> {
        let codec = find(settings.codec.as_deref().unwrap_or(default_codec(container, clip, source)))?;
        let wanted = wanted(codec, container, clip);
        let ideal = av::pixel_format(wanted).unwrap_or(Pixel::RGBA64LE);
        let listed = av::pixel_formats(codec);
        // Of the containers, only Matroska's kin store the alpha that libvpx keeps beside the picture.
        let drops_alpha =
            matches!(codec.id(), Id::H264 | Id::HEVC) || codec.id() == Id::VP9 && container.is_quicktime();
        let usable = |pixels: Pixels| !(pixels.is_hardware || pixels.has_alpha && drops_alpha);
        let mut choices: Vec<_> =
            listed.iter().copied().filter(|pixel| Pixels::of(*pixel).is_some_and(usable)).collect();
        let uploads = choices.is_empty() && !listed.is_empty();
        let of_cards = if wanted.depth == Depth::Bits(8) { Pixel::NV12 } else { Pixel::P010LE };
        if uploads || rate_control::hardware(codec.name()).is_some() && choices.contains(&of_cards) {
            choices = vec![of_cards];
        }
        let pixel = match own_options(settings).rfind(|(key, _)| *key == "pix_fmt") {
            Some((_, name)) => name.parse().map_err(|_| {
                Error::usage(message![Setting::EncoderOption, format!(" pix_fmt={name}: there is no such format")])
            })?,
            None if codec.id() == Id::GIF || choices.is_empty() || choices.contains(&ideal) => ideal,
            None => av::best_pixel_format(&choices, ideal, wanted.alpha != Alpha::None),
        };
        let pixels = Pixels::of(pixel)
            .ok_or_else(|| Error::usage(message![Setting::EncoderOption, " pix_fmt: there is no such format"]))?;
        let (matrix, range) = if let Layout::Yuv(yuv) = wanted.layout {
            (yuv.matrix, yuv.range)
        } else {
            (Matrix::BT709, Range::Limited)
        };
        let range = if pixels.name.starts_with("yuvj") { Range::Full } else { range };
        Ok(Self { codec, pixel, format: pixels.format(matrix, range, wanted.transfer), uploads })
    }

    /// Says what the source has that the encoder will not get.
    pub fn note_losses(&self, clip: &Clip, observer: &dyn Observer) {
        let (from, to, name) = (clip.format, self.format, self.codec.name());
        let fineness =
            |format| [Chroma::Quarter, Chroma::Half, Chroma::Full].iter().position(|other| *other == chroma(format));
        if self.codec.id() == Id::GIF {
            return crate::colour::note_untagged(clip, observer);
        }
        if to.depth.bits() < from.depth.bits() {
            observer.say(message![
                format!("{name} gets {} of the source's {} bits; ", to.depth.bits(), from.depth.bits()),
                Setting::Codec,
                " ffv1 in .mkv keeps 16"
            ]);
        }
        if fineness(to) < fineness(from) && from.layout != Layout::Grey {
            observer.say(format!("{name} gets colour at less than the source's detail; .mkv keeps it all"));
        } else if fineness(to) > fineness(from) && matches!(self.codec.id(), Id::H264 | Id::HEVC) {
            observer.say(format!("{name} holds this picture only as 4:4:4, which some players refuse"));
        }
    }

    /// Settings that make it visually lossless, then the user's own.
    pub fn options(&self, settings: &Settings, container: &Container, clip: &Clip, timing: &Timing) -> Dictionary {
        let (name, threads) = (self.codec.name(), settings.threads.map(|threads| threads.get()));
        let pool = threads.map_or(String::new(), |threads| format!(":pools={threads}"));
        let x265 = format!("log-level=error{pool}{}", clip.colour.hdr.x265_params());
        let mut options = av::options(match name {
            "libx264" | "libx264rgb" => vec![("preset", "fast")],
            "libx265" => vec![("preset", "fast"), ("x265-params", &*x265)],
            "libsvtav1" => vec![("preset", "8")],
            "libaom-av1" => vec![("cpu-used", "6"), ("row-mt", "1")],
            "libvpx-vp9" => vec![("cpu-used", "4"), ("row-mt", "1")],
            "prores_ks" => vec![("vendor", "apl0")],
            "dnxhd" if chroma(self.format) == Chroma::Full => vec![("profile", "dnxhr_444")],
            "dnxhd" => vec![("profile", if self.format.depth.bits() > 8 { "dnxhr_hqx" } else { "dnxhr_hq" })],
            "ffv1" => vec![("g", "1")],
            _ => vec![],
        });
        if let Some(packing) = clip.projection.frame_packing().filter(|_| name == "libx264") {
            options.set("x264opts", format!("frame-packing={packing}"));
        }
        // At 0, each encoder picks what suits it. To x265 the number is of whole frames at once, and its pool is set.
        let threads = threads.filter(|_| name != "libx265").unwrap_or(0);
        options.set("threads", threads.min(MOST_ENCODER_THREADS).to_string());
        let quality = match settings.crf {
            Some(crf) => rate_control::quality(name, crf.get()),
            None if own_options(settings).any(|(key, _)| rate_control::sets_rate(key)) => Vec::new(),
            None => rate_control::default_quality(name, timing.rate.as_f64() * (clip.size.0 * clip.size.1) as f64),
        };
        quality.into_iter().for_each(|(key, value)| options.set(key, value));
        // AVI has only decoding times, so reordered frames are shown late. MP4 works out a track's length from them,
        // which reordering skews where frames are uneven.
        if container.needs_even_times || timing.plan.grid().is_none() && clip.is_uneven() {
            options.set("bf", "0");
        }
        for (key, value) in own_options(settings).filter(|(key, _)| *key != "pix_fmt") {
            options.set(key, if key == "x265-params" { format!("{x265}:{value}") } else { value.to_owned() });
        }
        options
    }
}
