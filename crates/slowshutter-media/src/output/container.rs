//! What each video container is given.

use ffmpeg::codec::Id;

use crate::av::Demuxer;

pub(crate) struct Container {
    pub extensions: &'static [&'static str],
    /// FFmpeg's name for it.
    pub muxer: &'static str,
    pub needs_even_times: bool,
    /// The sound that players take in it. `None` is whatever the muxer does.
    pub sound: Option<&'static [Id]>,
    /// The encoder for other sound, if it holds any.
    pub sound_encoder: Option<&'static str>,
    /// Whether many players refuse lossless sound in it, so that it gets such sound only from its own kind of file.
    pub expects_lossy_sound: bool,
    /// The subtitles that it holds. Text is rewritten as the first.
    pub subtitles: &'static [Id],
}

const MP4: Container = Container {
    extensions: &["mp4", "m4v"],
    muxer: "mp4",
    needs_even_times: false,
    sound: Some(&[Id::AAC, Id::MP3, Id::AC3, Id::EAC3, Id::ALAC, Id::OPUS]),
    sound_encoder: Some("aac"),
    expects_lossy_sound: true,
    subtitles: &[Id::MOV_TEXT],
};

static ALL: [Container; 7] = [
    MP4,
    Container {
        extensions: &["mov"],
        muxer: "mov",
        sound: Some(&[
            Id::AAC,
            Id::MP3,
            Id::AC3,
            Id::EAC3,
            Id::ALAC,
            Id::PCM_S16LE,
            Id::PCM_S16BE,
            Id::PCM_S24LE,
            Id::PCM_S24BE,
            Id::PCM_S32LE,
            Id::PCM_S32BE,
            Id::PCM_F32LE,
            Id::PCM_F32BE,
        ]),
        expects_lossy_sound: false,
        subtitles: &[Id::MOV_TEXT, Id::EIA_608],
        ..MP4
    },
    Container {
        extensions: &["mkv"],
        muxer: "matroska",
        sound: None,
        expects_lossy_sound: false,
        subtitles: &[Id::ASS, Id::SUBRIP, Id::WEBVTT, Id::HDMV_PGS_SUBTITLE, Id::DVD_SUBTITLE, Id::DVB_SUBTITLE],
        ..MP4
    },
    Container {
        extensions: &["webm"],
        muxer: "webm",
        sound: Some(&[Id::OPUS, Id::VORBIS]),
        sound_encoder: Some("libopus"),
        subtitles: &[Id::WEBVTT],
        ..MP4
    },
    Container {
        extensions: &["ts"],
        muxer: "mpegts",
        sound: Some(&[Id::AAC, Id::MP2, Id::MP3, Id::AC3, Id::EAC3, Id::OPUS]),
        subtitles: &[Id::DVB_SUBTITLE],
        ..MP4
    },
    Container {
        extensions: &["avi"],
        muxer: "avi",
        needs_even_times: true,
        sound: Some(&[Id::PCM_S16LE]),
        sound_encoder: Some("pcm_s16le"),
        expects_lossy_sound: false,
        subtitles: &[],
    },
    Container { extensions: &["gif"], muxer: "gif", sound: Some(&[]), sound_encoder: None, subtitles: &[], ..MP4 },
];

impl Container {
    pub fn of(extension: &str) -> Option<&'static Self> {
        ALL.iter().find(|container| container.extensions.contains(&extension))
    }

    /// Whether a source is in this same container.
    pub fn is_that_of(&self, source: &Demuxer) -> bool {
        let is_mov = source.metadata().get("major_brand").is_none_or(|brand| brand.starts_with("qt"));
        match source.format().name() {
            name if name.starts_with("mov,") => self.muxer == if is_mov { "mov" } else { "mp4" },
            name => name.split(',').next() == Some(self.muxer),
        }
    }

    /// The encoder that stores samples of so many bits in it without loss, if there is one.
    pub fn lossless_encoder(&self, bits: u32, is_float: bool, pcm: bool) -> Option<&'static str> {
        Some(match (self.muxer, bits) {
            ("mp4", ..=24) => "alac",
            ("mpegts", ..=24) => "s302m",
            _ if self.expects_lossy_sound => return None,
            (_, 33..) => "pcm_f64le",
            _ if is_float => "pcm_f32le",
            ("matroska", ..=24) if !pcm => "flac",
            (_, ..=16) => "pcm_s16le",
            (_, ..=24) => "pcm_s24le",
            _ => "pcm_s32le",
        })
    }

    pub fn is_quicktime(&self) -> bool {
        matches!(self.muxer, "mp4" | "mov")
    }
}
