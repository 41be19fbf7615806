//! What each video container is given.

use ffmpeg::codec::Id;

pub(crate) struct Container {
    pub extensions: &'static [&'static str],
    /// FFmpeg's name for it.
    pub muxer: &'static str,
    pub needs_even_times: bool,
    /// The sound that players take in it. `None` is whatever the muxer does.
    pub sound: Option<&'static [Id]>,
    /// The encoder for other sound, if it holds any.
    pub sound_encoder: Option<&'static str>,
    /// The subtitles that it holds. Text is rewritten as the first.
    pub subtitles: &'static [Id],
}

const MP4: Container = Container {
    extensions: &["mp4", "m4v"],
    muxer: "mp4",
    needs_even_times: false,
    sound: Some(&[Id::AAC, Id::MP3, Id::AC3, Id::EAC3, Id::ALAC, Id::OPUS]),
    sound_encoder: Some("aac"),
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
            Id::PCM_F32LE,
        ]),
        ..MP4
    },
    Container {
        extensions: &["mkv"],
        muxer: "matroska",
        sound: None,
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
        subtitles: &[],
    },
    Container { extensions: &["gif"], muxer: "gif", sound: Some(&[]), sound_encoder: None, subtitles: &[], ..MP4 },
];

impl Container {
    pub fn of(extension: &str) -> Option<&'static Self> {
        ALL.iter().find(|container| container.extensions.contains(&extension))
    }

    pub fn is_quicktime(&self) -> bool {
        matches!(self.muxer, "mp4" | "mov")
    }
}
