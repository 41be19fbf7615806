//! What travels beside a stream: its rotation, projection, colour profile and HDR metadata.

use ffmpeg::{Rational, Stream, StreamMut, ffi, frame};

type Kind = ffi::AVPacketSideDataType;

pub(crate) fn stream_side_data(stream: &Stream, kind: Kind) -> Option<Vec<u8>> {
    // SAFETY: the stream is valid, and each entry has `size` bytes.
    unsafe {
        #[cfg(ffmpeg_6_1)]
        let (list, count) =
            ((*(*stream.as_ptr()).codecpar).coded_side_data, (*(*stream.as_ptr()).codecpar).nb_coded_side_data);
        #[cfg(not(ffmpeg_6_1))]
        let (list, count) = ((*stream.as_ptr()).side_data, (*stream.as_ptr()).nb_side_data);
        let entry = (0..count as usize).map(|n| &*list.add(n)).find(|entry| entry.type_ == kind && entry.size > 0)?;
        Some(std::slice::from_raw_parts(entry.data, entry.size).to_vec())
    }
}

pub(super) fn add_stream_side_data(stream: &mut StreamMut, kind: Kind, bytes: &[u8]) {
    // SAFETY: the stream is valid, and the new entry has room for the bytes.
    unsafe {
        #[cfg(ffmpeg_6_1)]
        let data = {
            let own = &mut *(*stream.as_mut_ptr()).codecpar;
            let entry = ffi::av_packet_side_data_new(
                &mut own.coded_side_data,
                &mut own.nb_coded_side_data,
                kind,
                bytes.len(),
                0,
            );
            entry.as_ref().map_or(std::ptr::null_mut(), |entry| entry.data)
        };
        #[cfg(not(ffmpeg_6_1))]
        let data = ffi::av_stream_new_side_data(stream.as_mut_ptr(), kind, bytes.len());
        if !data.is_null() {
            data.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        }
    }
}

/// Whether a stream's base picture can be shown without Dolby's own processing, if it is Dolby Vision at all.
pub(crate) fn dolby_vision_has_base(stream: &Stream, first: &frame::Video) -> Option<bool> {
    // `AVDOVIDecoderConfigurationRecord` has the profile in its third byte, and what the base suits in its eighth.
    if let Some([_, _, profile, _, _, _, _, compatibility, ..]) = stream_side_data(stream, Kind::DOVI_CONF).as_deref() {
        return Some(*profile != 5 && (*profile < 10 || *compatibility != 0));
    }
    // A raw stream has no such record, and tags a base that cannot be shown as unspecified.
    let is_tagged = first.color_transfer_characteristic() != ffmpeg::color::TransferCharacteristic::Unspecified;
    first.side_data(frame::side_data::Type::DOVI_RPU_BUFFER).map(|_| is_tagged)
}

/// How the picture is laid out for a headset or a 3D screen, as the bytes of FFmpeg's `AVSphericalMapping` and
/// `AVStereo3D`.
#[derive(Clone, Default)]
pub(crate) struct Projection {
    pub sphere: Option<Vec<u8>>,
    pub stereo: Option<Vec<u8>>,
}

impl Projection {
    /// From the container, or else from the first frame.
    pub fn of(stream: &Stream, first: &frame::Video) -> Self {
        let find = |in_stream, in_frame| {
            stream_side_data(stream, in_stream).or_else(|| first.side_data(in_frame).map(|side| side.data().to_vec()))
        };
        Self {
            sphere: find(Kind::SPHERICAL, frame::side_data::Type::Spherical),
            stereo: find(Kind::STEREO3D, frame::side_data::Type::Stereo3D),
        }
    }

    /// The frame packing in x264's numbers, so that it is in the H.264 stream as well as in the container.
    pub fn frame_packing(&self) -> Option<&'static str> {
        match i32::from_ne_bytes(*self.stereo.as_ref()?.first_chunk()?) {
            1 => Some("3"),
            2 => Some("4"),
            _ => None,
        }
    }
}

/// Static HDR metadata, as the bytes of FFmpeg's `AVMasteringDisplayMetadata` and `AVContentLightMetadata`.
#[derive(Clone, Default)]
pub(crate) struct Hdr {
    pub(super) mastering: Option<Vec<u8>>,
    pub(super) light: Option<Vec<u8>>,
}

impl Hdr {
    /// From the first frame, or else from the container.
    pub fn of(stream: &Stream, first: &frame::Video) -> Self {
        let find = |in_frame, in_stream| {
            first.side_data(in_frame).map(|side| side.data().to_vec()).or_else(|| stream_side_data(stream, in_stream))
        };
        Self {
            mastering: find(frame::side_data::Type::MasteringDisplayMetadata, Kind::MASTERING_DISPLAY_METADATA),
            light: find(frame::side_data::Type::ContentLightLevel, Kind::CONTENT_LIGHT_LEVEL),
        }
    }

    /// The same in x265's words, so that it is in the HEVC stream as well as in the container.
    pub fn x265_params(&self) -> String {
        let integers = |bytes: &Option<Vec<u8>>| -> Vec<i32> {
            bytes.iter().flat_map(|bytes| bytes.as_chunks().0).map(|bytes| i32::from_ne_bytes(*bytes)).collect()
        };
        let mut params = String::new();
        // Ten fractions: x and y of red, green, blue and white, then the least and most luminance. Then two flags.
        if let Some((fractions, [1, 1, ..])) = integers(&self.mastering).split_at_checked(20) {
            let at = |n: usize, unit: f64| (f64::from(Rational(fractions[2 * n], fractions[2 * n + 1])) * unit).round();
            let [r, g, b, white] = [0, 2, 4, 6].map(|n| format!("({},{})", at(n, 50_000.0), at(n + 1, 50_000.0)));
            params += &format!(":master-display=G{g}B{b}R{r}WP{white}L({},{})", at(9, 10_000.0), at(8, 10_000.0));
        }
        if let [most, most_mean, ..] = integers(&self.light)[..] {
            params += &format!(":max-cll={most},{most_mean}");
        }
        params
    }
}
