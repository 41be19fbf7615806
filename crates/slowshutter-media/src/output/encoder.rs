use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use ffmpeg::codec::{Context, Flags, Id};
use ffmpeg::color::{Range as RangeTag, Space};
use ffmpeg::format::Pixel;
use ffmpeg::{Packet, Rational, chroma, encoder, ffi, frame};
use moxcms::Transform8BitExecutor;
use rayon::prelude::*;
use slowshutter::{Format, Frame, Layout};

use super::adapter::with_alpha;
use super::captions;
use super::codec::{Choice, own_options};
use super::container::Container;
use crate::av::{self, Chain, Fault, Uploader};
use crate::clip::{Clip, time_base};
use crate::colour::{self, Colour, tone_map};
use crate::threads::Pools;
use crate::timing::Timing;
use crate::{Error, Result, Setting, Task, message};

/// An open video encoder, and the last steps that lead to it.
pub(super) struct VideoEncoder {
    pub encoder: encoder::video::Encoder,
    /// The format in which it takes frames.
    pub takes: Format,
    colour: Colour,
    range: RangeTag,
    /// For HDR in a GIF.
    pub tone_map: Option<Arc<Transform8BitExecutor>>,
    /// Filters from that to the encoder's own format, if they differ.
    filters: Option<String>,
    chain: Option<Chain>,
    uploader: Option<Uploader>,
    pools: Pools,
    /// The encoder's clock counts frames, since it writes that clock into the stream as the rate. These are the frames
    /// by that count, from the latest packet's decoding time on.
    sent: BTreeMap<i64, Sent>,
    count: i64,
}

struct Sent {
    /// When it is shown, on the file's clock.
    ticks: Range<i64>,
    captions: Vec<u8>,
}

/// The tags of what is encoded.
fn tags(clip: &Clip, format: Format) -> (Colour, RangeTag) {
    let mut colour = clip.colour.clone();
    let Layout::Yuv(yuv) = format.layout else {
        colour.matrix = if format.layout == Layout::Grey { Space::Unspecified } else { Space::RGB };
        return (colour, RangeTag::JPEG);
    };
    if !matches!(clip.format.layout, Layout::Yuv(own) if own.matrix == yuv.matrix) {
        (colour.matrix, colour.chroma_site) = (colour::matrix_names(yuv.matrix).0, chroma::Location::Center);
    }
    (colour, if yuv.range == slowshutter::Range::Full { RangeTag::JPEG } else { RangeTag::MPEG })
}

impl VideoEncoder {
    pub fn open(
        task: &Task,
        choice: &Choice,
        container: &Container,
        clip: &Clip,
        timing: &Timing,
        global_header: bool,
    ) -> Result<Self> {
        let (name, is_gif) = (choice.codec.name(), choice.codec.id() == Id::GIF);
        // FFmpeg resamples between kinds of YUV. Everything else is converted on the way here, in full precision.
        let takes = match (clip.format.layout, choice.format.layout) {
            (Layout::Yuv(own), Layout::Yuv(other)) if own.matrix == other.matrix => {
                with_alpha(clip.format, choice.format.alpha != slowshutter::Alpha::None)
            }
            _ => choice.format,
        };
        let filters = if is_gif {
            Some("split[a][b];[a]palettegen=stats_mode=single[palette];[b][palette]paletteuse=new=1:dither=bayer:bayer_scale=3".to_owned())
        } else {
            let is_ready = av::pixel_format(takes) == Some(choice.pixel) && takes.layout == choice.format.layout;
            (!is_ready).then(|| av::scale_filter(clip.size, takes.layout, choice.format.layout, choice.pixel))
        };
        let tone_map = tone_map(clip.format.transfer, clip.colour.gamut, takes.alpha).filter(|_| is_gif);
        let (colour, range) = tags(clip, choice.format);
        let cannot = |why: Fault| Error::writing(&task.output, format!("{name} cannot encode this: {why}"));

        let mut encoder = Context::new_with_codec(choice.codec).encoder().video().map_err(|why| cannot(why.into()))?;
        encoder.set_width(clip.size.0 as u32);
        encoder.set_height(clip.size.1 as u32);
        encoder.set_format(if is_gif { Pixel::PAL8 } else { choice.pixel });
        encoder.set_aspect_ratio(clip.aspect);
        // MPEG-4 has sixteen bits for its clock.
        let most = if choice.codec.id() == Id::MPEG4 { u16::MAX.into() } else { i32::MAX };
        encoder.set_time_base(time_base(timing.rate).reduce_with_limit(most).unwrap_or_else(|near| near));
        encoder.set_frame_rate(Some(Rational::from(timing.rate.fraction())));
        encoder.set_colorspace(colour.matrix);
        encoder.set_color_range(range);
        if global_header {
            encoder.set_flags(Flags::GLOBAL_HEADER);
        }
        let uploader = choice
            .uploads
            .then(|| Uploader::attach(&mut encoder, choice.codec, choice.pixel))
            .transpose()
            .map_err(cannot)?;

        let mut options = choice.options(&task.settings, container, clip, timing);
        let [primaries, transfer] = av::codes(colour.primaries, colour.transfer);
        let standard = [
            ("color_primaries", primaries.into()),
            ("color_trc", transfer.into()),
            ("chroma_sample_location", ffi::AVChromaLocation::from(colour.chroma_site).0 as usize),
        ];
        for (key, value) in standard {
            if options.get(key).is_none() {
                options.set(key, value.to_string());
            }
        }
        let has_own_options = task.settings.crf.is_some() || task.settings.encoder_option.is_some();
        av::clear_log();
        let encoder = encoder.open_as_with(choice.codec, options.as_mut()).map_err(|why| {
            let error = cannot(Fault::of_encoder(why));
            if has_own_options {
                error.hint(message!["check ", Setting::Crf, " and ", Setting::EncoderOption])
            } else {
                error.hint(message!["try another ", Setting::Codec])
            }
        })?;
        for (key, _) in options.iter() {
            let (setting, named) = match own_options(&task.settings).any(|(own, _)| own == key) {
                true => (Setting::EncoderOption, format!(" {key}")),
                false if key == "crf" && task.settings.crf.is_some() => (Setting::Crf, String::new()),
                false => continue,
            };
            let why = message![setting, format!("{named}: {name} has no such option")];
            if setting != Setting::Crf || !task.settings.inherited.contains(&setting) {
                return Err(Error::usage(why).hint(format!("`ffmpeg -h encoder={name}` lists them")));
            }
            task.say(why);
        }
        Ok(Self {
            encoder,
            takes,
            colour,
            range,
            tone_map,
            filters,
            chain: None,
            uploader,
            pools: task.pools.clone(),
            sent: BTreeMap::new(),
            count: 0,
        })
    }

    /// Takes a frame that is shown for these ticks, with its closed captions.
    pub fn send(&mut self, source: &Frame, ticks: Range<i64>, captions: Vec<u8>) -> av::Result<()> {
        let mut frame = av::to_av(source)?;
        if let Some(tone_map) = &self.tone_map {
            let stride = frame.stride(0);
            let rows = frame
                .data_mut(0)
                .par_chunks_mut(stride)
                .zip((0..source.height()).into_par_iter().map(|y| source.row(0, y)));
            self.pools
                .compute(|| rows.try_for_each(|(shown, coded)| tone_map.transform(coded, &mut shown[..coded.len()])))
                .map_err(Fault::new)?;
        }
        frame.set_pts(Some(self.count));
        self.sent.insert(self.count, Sent { ticks, captions });
        self.count += 1;
        if let (Some(filters), None) = (&self.filters, &self.chain) {
            self.chain = Some(Chain::video(&frame, filters, self.pools.thread_count())?);
        }
        match &mut self.chain {
            Some(chain) => chain.push(Some(&mut frame)),
            None => self.encode(frame),
        }
    }

    /// Says that no more frames will come.
    pub fn finish(&mut self) -> av::Result<()> {
        self.filters = None;
        match &mut self.chain {
            Some(chain) => chain.push(None),
            None => Ok(self.encoder.send_eof()?),
        }
    }

    pub fn receive(&mut self) -> av::Result<Option<Packet>> {
        let mut packet = Packet::empty();
        while !av::received(self.encoder.receive_packet(&mut packet))? {
            let (Some(chain), mut frame) = (&mut self.chain, frame::Video::empty()) else { return Ok(None) };
            if chain.pull(&mut frame)? {
                self.encode(frame)?;
            } else if self.filters.is_some() {
                return Ok(None);
            } else {
                self.chain = None;
                self.encoder.send_eof()?;
            }
        }
        if self.count <= 2 {
            // So few frames are not reordered, and x265 gives them decoding times that it never set.
            packet.set_dts(packet.pts());
        }
        self.put_on_files_clock(&mut packet);
        Ok(Some(packet))
    }

    fn put_on_files_clock(&mut self, packet: &mut Packet) {
        let Some(Sent { ticks, captions }) = packet.pts().and_then(|number| self.sent.get(&number)) else { return };
        if !captions.is_empty() {
            captions::insert(packet, self.encoder.id(), captions);
        }
        let decoded = packet.dts().or(packet.pts()).unwrap_or(0);
        // Reordering starts decoding before the first frame is shown.
        let nearest = self.sent.range(decoded..).next();
        let step = self.sent.values().map(|own| own.ticks.end - own.ticks.start).min().unwrap_or(1);
        packet.set_dts(nearest.map(|(number, own)| own.ticks.start - (number - decoded) * step));
        packet.set_pts(Some(ticks.start));
        packet.set_duration(ticks.end - ticks.start);
        self.sent.retain(|number, _| *number >= decoded);
    }

    fn encode(&mut self, mut frame: frame::Video) -> av::Result<()> {
        frame.set_color_primaries(self.colour.primaries);
        frame.set_color_transfer_characteristic(self.colour.transfer);
        frame.set_color_space(self.colour.matrix);
        frame.set_color_range(self.range);
        if let Some(uploader) = &mut self.uploader {
            frame = uploader.upload(&frame)?;
        }
        av::clear_log();
        self.encoder.send_frame(&frame).map_err(Fault::of_encoder)
    }
}
