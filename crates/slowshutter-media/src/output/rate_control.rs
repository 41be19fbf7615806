//! Each encoder's own way to be told a quality. The names and ranges are those in FFmpeg's source.

/// The quality of a hardware encoder when none is named. They need more bits than x264 for the same picture.
const HARDWARE_CRF: f32 = 18.0;
/// Half a bit for each pixel is generous for any codec that compresses between frames.
const BITS_PER_PIXEL: f64 = 0.5;
/// In bits a second. A card refuses more than its codec's level allows, which for HEVC at 4K is 60 Mb/s in the main tier.
const MOST_FOR_HARDWARE: f64 = 6e7;
const MOST_FOR_SOFTWARE: f64 = 8e8;
/// FFmpeg's `FF_QP2LAMBDA`, the unit of `global_quality` under the `qscale` flag.
const QSCALE_UNIT: f32 = 118.0;

/// The interface to a graphics card, if the encoder of this name uses one.
pub(super) fn hardware(encoder: &str) -> Option<&str> {
    let all =
        ["nvenc", "qsv", "amf", "vaapi", "vulkan", "d3d12va", "videotoolbox", "mf", "mediacodec", "v4l2m2m", "rkmpp"];
    encoder.rsplit('_').next().filter(|interface| all.contains(interface))
}

/// The options that give the quality `crf`, on x264's scale where the encoder has no such scale of its own.
pub(super) fn quality(encoder: &str, crf: f32) -> Vec<(&'static str, String)> {
    // AV1's and VP9's quantisers go up to 255, and VP8's to 127. To several encoders, 0 means that none is given.
    let (scale, most) = match encoder.split('_').next() {
        Some("av1" | "vp9" | "librav1e") => (4.0, 255.0),
        Some("vp8") => (2.0, 127.0),
        _ => (1.0, 51.0),
    };
    let quantiser = || (crf * scale).round().clamp(1.0, most).to_string();
    let percent = (100.0 - crf * 100.0 / 51.0).round().clamp(1.0, 100.0);
    let text = str::to_owned;
    match hardware(encoder) {
        Some(_) if encoder.starts_with("mjpeg") => vec![("global_quality", percent.to_string())],
        Some("nvenc") => {
            let most = if encoder.starts_with("av1") { 63.0 } else { 51.0 };
            vec![("rc", text("vbr")), ("cq", crf.clamp(1.0, most).to_string()), ("b", text("0"))]
        }
        // Its constant-quality mode has H.264's scale for every codec.
        Some("qsv") => vec![("global_quality", crf.round().clamp(1.0, 51.0).to_string())],
        Some("vaapi" | "d3d12va") => vec![("rc_mode", text("CQP")), ("global_quality", quantiser())],
        Some("vulkan") => vec![("rc_mode", text("cqp")), ("qp", quantiser())],
        Some("amf") => {
            let frames = ["qp_i", "qp_p", "qp_b"].into_iter().take(if encoder.starts_with("h264") { 3 } else { 2 });
            frames.map(|key| (key, quantiser())).chain([("rc", text("cqp"))]).collect()
        }
        Some("videotoolbox") => {
            vec![("flags", text("+qscale")), ("global_quality", (percent * QSCALE_UNIT).to_string())]
        }
        Some("mf") => vec![("rate_control", text("quality")), ("quality", percent.to_string())],
        Some("mediacodec") => vec![("bitrate_mode", text("cq")), ("global_quality", percent.to_string())],
        None if encoder == "librav1e" => vec![("qp", quantiser())],
        None if matches!(encoder, "libaom-av1" | "libvpx-vp9") => vec![("crf", crf.to_string()), ("b", text("0"))],
        _ => vec![("crf", crf.to_string())],
    }
}

/// The options that make it visually lossless, at so many pixels in a second.
pub(super) fn default_quality(encoder: &str, pixel_rate: f64) -> Vec<(&'static str, String)> {
    let bit_rate = |most: f64| vec![("b", (BITS_PER_PIXEL * pixel_rate).clamp(1e6, most).round().to_string())];
    match (encoder, hardware(encoder)) {
        ("libx264" | "libx264rgb", _) => quality(encoder, 16.0),
        ("libx265" | "libvpx-vp9", _) => quality(encoder, 18.0),
        ("libsvtav1" | "libaom-av1", _) => quality(encoder, 20.0),
        _ if ["prores", "dnxhd", "ffv1"].iter().any(|codec| encoder.starts_with(codec)) => Vec::new(),
        (_, Some("nvenc" | "qsv" | "amf" | "vaapi" | "vulkan" | "d3d12va")) => quality(encoder, HARDWARE_CRF),
        // Not every machine has a constant quality for these: an Intel Mac has none.
        (_, Some(_)) => bit_rate(MOST_FOR_HARDWARE),
        (_, None) => bit_rate(MOST_FOR_SOFTWARE),
    }
}

/// Whether an option of the user's says how many bits to spend, so that no default should.
pub(super) fn sets_rate(key: &str) -> bool {
    matches!(key, "b" | "crf" | "cq" | "qp" | "qp_i" | "global_quality" | "rc" | "rc_mode" | "rate_control")
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn every_hardware_encoder_of_this_ffmpeg_has_the_options_that_it_is_given() {
        let ask =
            |words: &[&str]| String::from_utf8(Command::new("ffmpeg").args(words).output().unwrap().stdout).unwrap();
        let list = ask(&["-encoders"]);
        let names = list.lines().filter_map(|line| line.split_whitespace().nth(1));
        let is_tested = |name: &&str| ["h264", "hevc", "av1", "vp9"].iter().any(|codec| name.starts_with(codec));
        for name in names.filter(is_tested).filter(|name| hardware(name).is_some_and(|own| own != "v4l2m2m")) {
            let help = ask(&["-h", &format!("encoder={name}")]);
            for (key, value) in
                quality(name, 23.0).into_iter().filter(|(key, _)| !["b", "flags", "global_quality"].contains(key))
            {
                let is_number = value.parse::<f32>().is_ok();
                assert!(
                    help.contains(&format!(" -{key} ")) && (is_number || help.contains(&format!(" {value} "))),
                    "{name}: {key}"
                );
            }
        }
    }

    #[test]
    fn qualities_and_rates_stay_within_what_cards_take() {
        let show = |options: Vec<(&str, String)>| {
            options.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(show(quality("hevc_nvenc", 63.0)), "rc=vbr cq=51 b=0");
        assert_eq!(show(quality("h264_qsv", 0.0)), "global_quality=1");
        assert_eq!(show(quality("av1_vaapi", 30.0)), "rc_mode=CQP global_quality=120");
        assert_eq!(show(quality("hevc_amf", 20.0)), "qp_i=20 qp_p=20 rc=cqp");
        assert_eq!(show(quality("hevc_videotoolbox", 0.0)), "flags=+qscale global_quality=11800");
        assert_eq!(show(default_quality("hevc_videotoolbox", 3840.0 * 2160.0 * 120.0)), "b=60000000");
    }
}
