use ffmpeg::codec::{Context, Flags};
use ffmpeg::format::Sample;
use ffmpeg::{ChannelLayout, ChannelOrder, Packet, Rational, Stream, decoder, encoder, frame};

use super::timeline::Timeline;
use crate::av::{self, Chain, Fault};

/// Encodes a sound track again: trimmed, with gaps filled so that it stays in step, and retimed at its own pitch.
pub(super) struct SoundConverter {
    decoder: decoder::Opened,
    pub encoder: encoder::audio::Encoder,
    time_base: Rational,
    timeline: Timeline,
    /// To the encoder's format, for decoded frames of one kind. Broadcasts change kind on the way.
    conform: Option<((Sample, u32, String), Chain)>,
    /// Retimes, and cuts into the encoder's frames.
    retime: Option<Chain>,
    /// The place of the next sample in the output.
    position: Option<i64>,
}

impl SoundConverter {
    pub fn new(stream: &Stream, name: &str, timeline: Timeline, global_header: bool) -> av::Result<Self> {
        let codec =
            encoder::find_by_name(name).ok_or_else(|| Fault::new(format!("this FFmpeg has no {name} encoder")))?;
        let (rate, channels) = (stream.parameters().sample_rate() as i32, stream.parameters().ch_layout().channels());
        let rates = av::sample_rates(codec);
        let rate = if rates.is_empty() || rates.contains(&rate) { rate } else { 48_000 };
        // The layouts that both AAC and Opus have.
        let common = ["stereo", "mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1"].get(channels as usize);
        let layout =
            common.and_then(ChannelLayout::from_string).unwrap_or(ChannelLayout::default_for_channels(channels));

        let mut encoder = Context::new_with_codec(codec).encoder().audio()?;
        encoder.set_rate(rate);
        encoder.set_time_base((1, rate));
        encoder.set_bit_rate(128_000 * layout.channels() as usize);
        encoder.set_ch_layout(layout);
        encoder.set_format(av::sample_formats(codec).first().copied().unwrap_or(Sample::None));
        if global_header {
            encoder.set_flags(Flags::GLOBAL_HEADER);
        }
        Ok(Self {
            decoder: av::open_decoder(stream, 1)?,
            encoder: encoder.open_as(codec)?,
            time_base: stream.time_base(),
            timeline,
            conform: None,
            retime: None,
            position: None,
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

    fn target(&self) -> String {
        let (sample, layout) = (self.encoder.format().name(), self.encoder.ch_layout().description());
        format!("aformat=sample_fmts={sample}:sample_rates={}:channel_layouts={layout}", self.encoder.rate())
    }

    fn take(&mut self, frame: &mut frame::Audio, encoded: &mut Vec<Packet>) -> av::Result<()> {
        if frame.ch_layout().order() == ChannelOrder::Unspecified {
            frame.set_ch_layout(ChannelLayout::default_for_channels(frame.ch_layout().channels()));
        }
        let stamp = frame.timestamp();
        frame.set_pts(stamp);
        let (Timeline { from, to, .. }, seconds) =
            (self.timeline, stamp.unwrap_or(0) as f64 * f64::from(self.time_base));
        self.position
            .get_or_insert((self.timeline.place(seconds.max(from)) * f64::from(self.encoder.rate())).round() as i64);
        let kind = (frame.format(), frame.rate(), frame.ch_layout().description());
        if self.conform.as_ref().is_none_or(|(current, _)| *current != kind) {
            self.conform(None, encoded)?;
            let (from, to) = (from.max(-1e6), to.min(1e11));
            let filters =
                format!("aresample=async=1:min_hard_comp=0.01,atrim=start={from:.6}:end={to:.6},{}", self.target());
            self.conform = Some((kind, Chain::audio(frame, self.time_base, &filters, 0)?));
        }
        self.conform(Some(frame), encoded)
    }

    fn conform(&mut self, frame: Option<&mut frame::Audio>, encoded: &mut Vec<Packet>) -> av::Result<()> {
        for mut frame in through(self.conform.as_mut().map(|(_, chain)| chain), frame)? {
            if self.retime.is_none() {
                // One `atempo` is clean from half to double speed.
                let stages = self.timeline.speed.log2().abs().ceil();
                let tempo =
                    format!("atempo={},", self.timeline.speed.powf(stages.recip()).max(0.5)).repeat(stages as usize);
                self.retime =
                    Some(Chain::audio(&frame, self.time_base(), &(tempo + &self.target()), self.encoder.frame_size())?);
            }
            self.retime(Some(&mut frame), encoded)?;
        }
        Ok(())
    }

    fn retime(&mut self, frame: Option<&mut frame::Audio>, encoded: &mut Vec<Packet>) -> av::Result<()> {
        for mut frame in through(self.retime.as_mut(), frame)? {
            frame.set_pts(self.position);
            self.position = self.position.map(|position| position + frame.samples() as i64);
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
