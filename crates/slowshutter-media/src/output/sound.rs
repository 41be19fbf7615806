use ffmpeg::codec::{Compliance, Context, Flags, Id};
use ffmpeg::format::Sample;
use ffmpeg::{ChannelLayout, ChannelOrder, Packet, Rational, Stream, decoder, encoder, frame};

use super::stretch::Stretch;
use super::timeline::Timeline;
use crate::av::{self, Chain, Fault};

const STRETCHED: Sample = Sample::F32(ffmpeg::format::sample::Type::Packed);

/// Encodes a sound track again: trimmed, with gaps filled so that it stays in step, and retimed at its own pitch.
pub(super) struct SoundConverter {
    decoder: decoder::Opened,
    pub encoder: encoder::audio::Encoder,
    time_base: Rational,
    timeline: Timeline,
    /// To the encoder's format, for decoded frames of one kind. Broadcasts change kind on the way.
    conform: Option<((Sample, u32, String), Chain)>,
    /// Where the pace changes.
    stretch: Option<Stretch>,
    /// Cuts into the encoder's frames.
    framing: Option<Chain>,
    /// The place of the first sample in the output, and how many have been encoded.
    start: Option<i64>,
    count: i64,
}

/// Enough that coding again is not heard.
pub(super) const BITS_PER_CHANNEL: usize = 160_000;

impl SoundConverter {
    /// With a `depth`, the encoder is lossless and gets samples of so many bits.
    pub fn new(
        stream: &Stream,
        name: &str,
        depth: Option<u32>,
        timeline: Timeline,
        global_header: bool,
    ) -> av::Result<Self> {
        let codec =
            encoder::find_by_name(name).ok_or_else(|| Fault::new(format!("this FFmpeg has no {name} encoder")))?;
        let parameters = stream.parameters();
        let (rate, own) = (parameters.sample_rate() as i32, parameters.ch_layout());
        let rates = av::sample_rates(codec);
        let rate = if rates.is_empty() || rates.contains(&rate) { rate } else { 48_000 };
        let layouts: &[_] = match name {
            "alac" => &["mono", "stereo", "3.0", "4.0", "5.0", "5.1", "6.1(back)", "7.1(wide)"],
            // The layouts that both AAC and Opus have.
            "aac" | "libopus" => &["mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1"],
            _ => &[],
        };
        let layout = layouts.get((own.channels().max(1) - 1) as usize).and_then(ChannelLayout::from_string);
        let layout = layout.unwrap_or_else(|| match own.order() {
            ChannelOrder::Unspecified => ChannelLayout::default_for_channels(own.channels()),
            _ => own.clone(),
        });
        let formats = av::sample_formats(codec);
        let is_deep_enough = |format: &&Sample| 8 * format.bytes() as u32 >= depth.unwrap_or(0);
        let format = formats.iter().filter(is_deep_enough).min_by_key(|format| depth.map(|_| format.bytes()));

        let mut encoder = Context::new_with_codec(codec).encoder().audio()?;
        encoder.set_rate(rate);
        encoder.set_time_base((1, rate));
        encoder.set_bit_rate(if depth.is_some() { 0 } else { BITS_PER_CHANNEL * layout.channels() as usize });
        let stretch = timeline.is_retimed().then(|| Stretch::new(rate as u32, layout.channels() as usize));
        encoder.set_ch_layout(layout);
        encoder.set_format(format.or(formats.first()).copied().unwrap_or(Sample::None));
        // The encoder of a transport stream's lossless sound is marked as experimental.
        encoder.compliance(Compliance::Experimental);
        if global_header {
            encoder.set_flags(Flags::GLOBAL_HEADER);
        }
        Ok(Self {
            decoder: av::open_decoder(stream, 1)?,
            encoder: encoder.open_as(codec)?,
            time_base: stream.time_base(),
            timeline,
            conform: None,
            stretch,
            framing: None,
            start: None,
            count: 0,
        })
    }

    pub fn time_base(&self) -> Rational {
        Rational(1, self.encoder.rate() as i32)
    }

    /// Takes the next packet, or `None` after the last, and adds what is ready to `encoded`.
    pub fn convert(&mut self, packet: Option<&Packet>, encoded: &mut Vec<Packet>) -> av::Result<()> {
        // A packet that cannot be decoded leaves a gap, which is filled with silence.
        let _ = match packet {
            Some(packet) => self.decoder.send_packet(packet),
            None => self.decoder.send_eof(),
        };
        let mut frame = frame::Audio::empty();
        while self.decoder.receive_frame(&mut frame).is_ok() {
            self.take(&mut frame, encoded)?;
        }
        if packet.is_none() {
            self.conform(None, encoded)?;
            self.retime(None, encoded)?;
            self.encoder.send_eof()?;
            self.collect(encoded)?;
        }
        Ok(())
    }

    /// The filter that gives the encoder's rate and channels, in samples of this type.
    fn target(&self, sample: Sample) -> String {
        let (sample, layout) = (sample.name(), self.encoder.ch_layout().description());
        format!("aformat=sample_fmts={sample}:sample_rates={}:channel_layouts={layout}", self.encoder.rate())
    }

    fn take(&mut self, frame: &mut frame::Audio, encoded: &mut Vec<Packet>) -> av::Result<()> {
        // Each channel stays as it is under the encoder's name for it. A change of layout would mix them.
        let (channels, is_lossy) = (frame.ch_layout().channels(), matches!(self.encoder.id(), Id::AAC | Id::OPUS));
        let is_unnamed = frame.ch_layout().order() == ChannelOrder::Unspecified;
        if channels == self.encoder.ch_layout().channels() && (is_unnamed || !is_lossy) {
            frame.set_ch_layout(self.encoder.ch_layout().clone());
        } else if is_unnamed {
            frame.set_ch_layout(ChannelLayout::default_for_channels(channels));
        }
        let stamp = frame.timestamp();
        frame.set_pts(stamp);
        let kind = (frame.format(), frame.rate(), frame.ch_layout().description());
        if self.conform.as_ref().is_none_or(|(current, _)| *current != kind) {
            self.conform(None, encoded)?;
            let (timeline, mut padding) = (&self.timeline, String::new());
            let mut first = (stamp.unwrap_or(0) as f64 * f64::from(self.time_base)).max(timeline.from);
            if timeline.is_gapless && self.start.is_none() {
                first = timeline.source_of(0.0);
                padding = format!(":first_pts={}", (first * f64::from(frame.rate())).round());
            }
            self.start.get_or_insert((timeline.place(first) * f64::from(self.encoder.rate())).round() as i64);
            let (from, to) = (timeline.from.max(-1e6), timeline.to.min(1e11));
            let target = self.target(if self.stretch.is_some() { STRETCHED } else { self.encoder.format() });
            let filters =
                format!("aresample=async=1:min_hard_comp=0.01{padding},atrim=start={from:.6}:end={to:.6},{target}");
            self.conform = Some((kind, Chain::audio(frame, self.time_base, &filters, 0)?));
        }
        self.conform(Some(frame), encoded)
    }

    fn conform(&mut self, frame: Option<&mut frame::Audio>, encoded: &mut Vec<Packet>) -> av::Result<()> {
        for mut frame in through(self.conform.as_mut().map(|(_, chain)| chain), frame)? {
            self.retime(Some(&mut frame), encoded)?;
        }
        Ok(())
    }

    fn retime(&mut self, frame: Option<&mut frame::Audio>, encoded: &mut Vec<Packet>) -> av::Result<()> {
        let Some(stretch) = &mut self.stretch else { return self.encode(frame, encoded) };
        let (layout, rate, start) = (self.encoder.ch_layout(), self.encoder.rate(), self.start.unwrap_or(0));
        let channels = layout.channels() as usize;
        let in_source =
            |sample: i64| self.timeline.source_of((start + sample) as f64 / f64::from(rate)) * f64::from(rate);
        let first = in_source(0);
        let samples =
            frame.as_ref().map(|frame| bytemuck::cast_slice(&frame.data(0)[..4 * channels * frame.samples()]));
        let samples = stretch.push(samples, |sample| (in_source(sample) - first).round() as i64);
        if !samples.is_empty() {
            let mut stretched = av::sound_frame(&samples, &layout, rate)?;
            self.encode(Some(&mut stretched), encoded)?;
        }
        if frame.is_none() { self.encode(None, encoded) } else { Ok(()) }
    }

    fn encode(&mut self, frame: Option<&mut frame::Audio>, encoded: &mut Vec<Packet>) -> av::Result<()> {
        if let (Some(first), None) = (&frame, &self.framing) {
            let target = self.target(self.encoder.format());
            self.framing = Some(Chain::audio(first, self.time_base(), &target, self.encoder.frame_size())?);
        }
        for mut frame in through(self.framing.as_mut(), frame)? {
            frame.set_pts(self.start.map(|start| start + self.count));
            self.count += frame.samples() as i64;
            self.encoder.send_frame(&frame)?;
            self.collect(encoded)?;
        }
        Ok(())
    }

    fn collect(&mut self, encoded: &mut Vec<Packet>) -> av::Result<()> {
        let mut packet = Packet::empty();
        while av::received(self.encoder.receive_packet(&mut packet))? {
            encoded.push(std::mem::replace(&mut packet, Packet::empty()));
        }
        Ok(())
    }
}

/// All that comes out of `chain` once `frame` has gone in.
fn through(chain: Option<&mut Chain>, frame: Option<&mut frame::Audio>) -> av::Result<Vec<frame::Audio>> {
    let (Some(chain), mut frames, mut next) = (chain, Vec::new(), frame::Audio::empty()) else { return Ok(Vec::new()) };
    chain.push(frame.map(|frame| &mut **frame))?;
    while chain.pull(&mut next)? {
        frames.push(std::mem::replace(&mut next, frame::Audio::empty()));
    }
    Ok(frames)
}
