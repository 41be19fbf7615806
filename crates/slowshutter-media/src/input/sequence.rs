//! Pictures as the frames of a clip: a numbered sequence, a folder, or a single picture.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ffmpeg::Rational;
use rayon::prelude::*;
use slowshutter::{Alpha, AsFrame, Format, Layout, Span, Time};

use super::{Decoder, Event, Lead, Picture, first_needed};
use crate::clip::{Clip, whole_rate};
use crate::error::Context;
use crate::paths::extension;
use crate::pattern::Pattern;
use crate::picture::{self, is_animation, is_picture};
use crate::threads::{Pools, Workers};
use crate::{Error, Observer, Result, Settings};

pub(super) struct Sequence {
    clip: Clip,
    /// The next frame to give, and the next to start loading.
    next: usize,
    started: usize,
    loading: Workers<Option<Result<Arc<dyn AsFrame>>>>,
    pools: Pools,
    wanted: Box<dyn FnMut(Span) -> bool + Send>,
    last: Option<Arc<dyn AsFrame>>,
}

/// Whether a name stands for pictures, and not for a video.
pub(super) fn names_pictures(path: &Path) -> bool {
    path.is_dir() || is_picture(path) && !is_animation(path)
}

/// What is in a folder and is not hidden.
pub(super) fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| file.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b".")));
    crate::drop_results(&mut files);
    Ok(files)
}

/// The pictures among some files, in natural order. Where there are several kinds, the commonest are the frames.
pub(super) fn commonest_pictures(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    let kind = |file: &PathBuf| extension(file).replace("jpeg", "jpg").replace("tiff", "tif");
    files.retain(|file| is_picture(file));
    let kinds: std::collections::BTreeSet<_> = files.iter().map(kind).collect();
    let commonest = kinds.into_iter().max_by_key(|own| files.iter().filter(|file| kind(file) == *own).count());
    files.retain(|file| Some(kind(file)) == commonest);
    files.sort_by(|a, b| natord::compare(&a.to_string_lossy(), &b.to_string_lossy()));
    files
}

/// The last run of digits in a file's name.
fn number_in(file: &Path) -> Option<i64> {
    file.file_stem()?
        .to_str()?
        .split(|letter: char| !letter.is_ascii_digit())
        .rfind(|run| !run.is_empty())?
        .parse()
        .ok()
}

fn list(path: &Path) -> Result<Vec<(i64, PathBuf)>> {
    let files = match Pattern::of(path).filter(|_| !path.exists()) {
        Some(pattern) => pattern.existing().reading(path)?,
        None => {
            let files =
                if path.is_dir() { commonest_pictures(entries(path).reading(path)?) } else { vec![path.to_owned()] };
            let numbers = files.iter().map(|file| number_in(file)).collect::<Option<Vec<_>>>();
            let numbers = numbers.filter(|numbers| numbers.is_sorted_by(|a, b| a < b));
            numbers.unwrap_or_else(|| (1..=files.len() as i64).collect()).into_iter().zip(files).collect()
        }
    };
    if let Some([(_, a), (_, b)]) = files.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(Error::reading(path, format!("{} and {} have the same number", a.display(), b.display())));
    }
    if files.is_empty() { Err(Error::reading(path, "there are no such pictures")) } else { Ok(files) }
}

/// A format that holds both. Optimisers save each PNG of a sequence with as few channels as it needs.
fn wider(a: Format, b: Format) -> Format {
    let deeper = if b.depth.bits() > a.depth.bits() { b } else { a };
    let alpha = [deeper.alpha, a.alpha, b.alpha].into_iter().find(|alpha| *alpha != Alpha::None).unwrap_or(Alpha::None);
    Format { layout: if a.layout == b.layout { a.layout } else { Layout::Rgb }, alpha, ..deeper }
}

impl Sequence {
    pub fn open(path: &Path, settings: &Settings, pools: &Pools, observer: &dyn Observer) -> Result<Self> {
        let (numbers, files): (Vec<_>, Vec<_>) = list(path)?.into_iter().unzip();
        let missing = numbers[numbers.len() - 1] - numbers[0] + 1 - numbers.len() as i64;
        if missing > 0 && !path.is_dir() {
            observer.say(format!(
                "{} skips {missing} of its numbers; the pictures that are there play evenly",
                path.display()
            ));
        }
        Self::new(path.to_owned(), numbers, files, settings, pools)
    }

    pub fn new(
        path: PathBuf,
        numbers: Vec<i64>,
        files: Vec<PathBuf>,
        settings: &Settings,
        pools: &Pools,
    ) -> Result<Self> {
        let first = picture::inspect(&files[0])?;
        let inspect = |file: &PathBuf| {
            let own = picture::inspect(file)?;
            picture::check_same_size((file, own.size), (&files[0], first.size))?;
            Ok((own.format, own.colour.gamut.volume()))
        };
        let found = pools
            .compute(|| files.par_iter().map(inspect).collect::<Vec<_>>())
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        let mut format = found.iter().fold(first.format, |widest, (format, _)| wider(widest, *format));
        // All are brought to the colour of the one with the widest gamut, among those that are floats if any is.
        let rank = |n: &usize| (found[*n].0.depth.is_float(), (found[*n].1 * 200.0).round() as i64);
        let model = (0..files.len()).rev().max_by_key(rank).unwrap_or(0);
        let (size, aspect) =
            (first.size, Rational::from(first.aspect).reduce_with_limit(1000).unwrap_or_else(|near| near));
        let model = if model == 0 { first } else { picture::inspect(&files[model])? };
        format.transfer = model.format.transfer;
        let even = Clip::even(path, size, format, settings.input_fps.unwrap_or(whole_rate(24)), files.len());
        let mut clip = Clip { files, numbers: Some(numbers), colour: model.colour, aspect, ..even };
        clip.override_curve(settings);
        Ok(Self {
            clip,
            next: 0,
            started: 0,
            loading: Workers::for_frames(pools, format.frame_bytes(size.0, size.1)),
            pools: pools.clone(),
            wanted: Box::new(|_| true),
            last: None,
        })
    }
}

impl Decoder for Sequence {
    fn clip(&self) -> &Clip {
        &self.clip
    }

    fn seek(&mut self, time: Time, lead: Lead) -> Result<bool> {
        self.stop_at(time);
        self.next = first_needed(self.clip.rate, time, lead).min(self.clip.files.len());
        (self.started, self.last) = (self.next, None);
        Ok(true)
    }

    fn load_only(&mut self, wanted: Box<dyn FnMut(Span) -> bool + Send>) {
        self.wanted = wanted;
    }

    fn next(&mut self) -> Result<Option<Event>> {
        while !self.loading.is_full() && self.started < self.clip.files.len() {
            let is_first = self.last.is_none() && self.started == self.next;
            let is_wanted = (self.wanted)(self.clip.rate.span(self.started as i64)) || is_first;
            let (file, wanted, pool) =
                (self.clip.files[self.started].clone(), self.clip.wanted(), self.pools.frames.clone());
            self.loading.start(move || is_wanted.then(|| picture::load(&file, wanted, &pool)));
            self.started += 1;
        }
        let Some(loaded) = self.loading.finish_one() else { return Ok(None) };
        self.last = loaded.transpose()?.or(self.last.take());
        self.next += 1;
        Ok(self
            .last
            .clone()
            .map(|pixels| Event::Picture(Picture { pixels, span: self.clip.rate.span(self.next as i64 - 1) })))
    }

    fn stop_at(&mut self, _: Time) {
        self.started = self.clip.files.len();
        while self.loading.finish_one().is_some() {}
    }
}
