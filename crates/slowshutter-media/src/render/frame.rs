//! One rendered frame, read from its files and sorted into view layers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use slowshutter::{AsFrame, FramePool};

use super::layers::{Pass, Passes};
use crate::picture::openexr::{ChannelId, ExrFile, Window, union};
use crate::picture::{self, Kind, Wanted};
use crate::{Error, Message, Result, Setting, Settings, message};

/// The files of one frame.
#[derive(Clone)]
pub(super) struct Files {
    pub colour: PathBuf,
    pub vectors: Option<PathBuf>,
    pub depth: Option<PathBuf>,
}

pub(super) enum Beauty {
    Layered(Arc<ExrFile>),
    /// A PNG or the like, whose vectors are in another file.
    Plain(Arc<dyn AsFrame>),
}

/// Colour passes, and the vectors that move them.
pub(super) struct Layer {
    /// The finished picture is first.
    pub passes: Vec<Pass>,
    pub vectors: (Arc<ExrFile>, Vec<ChannelId>),
    pub depth: Option<(Arc<ExrFile>, ChannelId)>,
}

pub(super) struct RenderedFrame {
    pub path: PathBuf,
    pub colour: Beauty,
    /// The layer with the finished picture is first.
    pub layers: Vec<Layer>,
    pub display: Window,
    /// What the user should know about it.
    pub notes: Vec<Message>,
}

/// Gives each colour pass to the layer whose vectors move it, and says what the user might not expect.
///
/// `blenders` are the layers' Vector passes, unless the user named the vectors.
fn sort_colours(passes: &Passes, blenders: &[&Pass], has_own_vectors: bool, layers: &mut [Layer]) -> Vec<Message> {
    let mut notes = Vec::new();
    let holds_motion =
        |pass: &Pass| has_own_vectors && pass.colour().is_some_and(|colour| colour.contains(&layers[0].vectors.1[0]));
    let mut colours: Vec<_> = passes.all.iter().filter(|pass| pass.colour().is_some() && !holds_motion(pass)).collect();
    colours.sort_by_key(|pass| pass.rank());
    for pass in &colours {
        let is_shared = blenders.is_empty() || pass.rank() < 2 || !pass.name.contains('.');
        match blenders.iter().position(|vectors| pass.is_beside(vectors)) {
            Some(n) => layers[n].passes.push((*pass).clone()),
            None if is_shared => {
                layers[0].passes.push((*pass).clone());
                notes.extend(
                    (layers.len() > 1).then(|| format!("{} is moved by {}", pass.name, blenders[0].name).into()),
                );
            }
            None => notes.push(format!("{} stays sharp: its view layer has no Vector pass", pass.name).into()),
        }
    }
    notes
}

impl RenderedFrame {
    /// `format` is that of the clip's pictures.
    pub fn read(files: &Files, wanted: &Settings, format: Wanted, pool: &FramePool) -> Result<Self> {
        let path = &*files.colour;
        let (colour, display, own) = if Kind::of(path) == Some(Kind::Exr) {
            let file = Arc::new(ExrFile::read(path)?);
            (Beauty::Layered(file.clone()), file.display_window(), Some(file))
        } else {
            let picture = picture::load(path, format, pool)?;
            (Beauty::Plain(picture.clone()), Window::from_dimensions(picture.as_frame().size()), None)
        };
        // One file often holds several passes.
        let mut opened = Vec::from_iter(own.clone().map(|file| (path.to_owned(), file)));
        let mut open = |other: &Path| {
            if let Some((_, file)) = opened.iter().find(|(name, _)| name == other) {
                return Ok(file.clone());
            }
            let file = Arc::new(ExrFile::read(other)?);
            picture::check_same_size((other, file.display_window().size.into()), (path, display.size.into()))?;
            opened.push((other.to_owned(), file.clone()));
            Ok::<_, Error>(file)
        };
        let no_passes = || {
            Error::reading(path, "only EXR files hold passes").hint(message!["name their file with ", Setting::Vectors])
        };
        let vectors = files.vectors.as_deref().map(&mut open).transpose()?.or(own.clone()).ok_or_else(no_passes)?;
        let vector_passes = Passes::of(files.vectors.as_deref().unwrap_or(path), &vectors.headers);
        let passes = Passes::of(path, own.as_ref().map_or(&[], |own| &own.headers));
        let named_depth = match &wanted.depth {
            None => None,
            Some(depth) => {
                let file = files.depth.as_deref().map(open).transpose()?.or(own.clone()).unwrap_or(vectors.clone());
                let passes = Passes::of(files.depth.as_deref().unwrap_or(path), &file.headers);
                Some((file, passes.named_depth(depth.channels.first())?))
            }
        };
        let layer = |channels, beside: Option<&Pass>| {
            let found = vector_passes.depth(beside).map(|depth| (vectors.clone(), depth));
            let depth = named_depth.clone().or(found).or_else(|| own.clone().zip(passes.depth(beside)));
            Layer { passes: Vec::new(), vectors: (vectors.clone(), channels), depth }
        };

        let blenders: Vec<_> =
            passes.all.iter().filter(|pass| wanted.vectors.is_none() && pass.is_blenders_vectors()).collect();
        let mut layers = match &wanted.vectors {
            Some(named) => vec![layer(vector_passes.named_vectors(&named.channels)?, None)],
            None if blenders.is_empty() => return Err(super::no_vectors(&passes)),
            None => {
                let channels = |pass: &Pass| passes.named_vectors(std::slice::from_ref(&pass.name));
                blenders.iter().map(|pass| Ok(layer(channels(pass)?, Some(pass)))).collect::<Result<_>>()?
            }
        };
        let mut notes = sort_colours(&passes, &blenders, files.vectors.is_none(), &mut layers);
        if own.is_some() {
            layers.retain(|layer| !layer.passes.is_empty());
            layers.sort_by_key(|layer| layer.passes[0].rank());
        }
        if layers.is_empty() {
            return Err(passes.lacks("colour pass that goes with its vectors"));
        } else if layers.iter().any(|layer| layer.depth.is_none()) {
            notes.push(message![
                "there is no depth pass, so the faster of two things is taken to be in front; see ",
                Setting::Depth
            ]);
        }
        Ok(Self { path: path.to_owned(), colour, layers, display, notes })
    }

    /// Where a layer is blurred: its data window, or the whole frame where that window was cropped to fit an object,
    /// whose streaks must be able to leave it.
    pub fn canvas(&self, layer: &Layer) -> Result<Window> {
        let Beauty::Layered(file) = &self.colour else { return Ok(self.display) };
        let colours = layer.passes.iter().flat_map(Pass::colour).collect::<Vec<_>>();
        let data = colours.iter().map(|own| file.headers[own[0].0].data_window()).reduce(union).unwrap_or(self.display);
        let whole = union(data, self.display);
        if whole == data {
            return Ok(data);
        }
        let cover = file.planes(&[*colours[0].get(3).unwrap_or(&colours[0][1])], data, &FramePool::default())?;
        let (width, height) = (data.size.0, data.size.1);
        let rim = (0..width).flat_map(|x| [x, (height - 1) * width + x]);
        let rim = rim.chain((0..height).flat_map(|y| [y * width, y * width + width - 1]));
        Ok(if rim.filter(|at| cover.floats()[*at] == 0.0).count() > (width + height) / 2 { whole } else { data })
    }
}
