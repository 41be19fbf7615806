//! Which files are inputs, and what each one's output is called.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use slowshutter_media::{
    Error, Observer, can_write, has_lossless_sound, is_animation, is_picture, is_pipe, results, videos_in,
};

/// How a command names its output after its input.
#[derive(Clone, Copy)]
pub struct Naming {
    suffix: &'static str,
    /// For a result that is one picture.
    extension: Option<&'static str>,
    /// For a clip. Without one, the input's is kept where it can be written.
    container: Option<&'static str>,
    /// Where the input's cannot be written, and its sound is lossless.
    lossless_container: &'static str,
}

pub const TRAIL: Naming =
    Naming { suffix: results::TRAIL, extension: None, container: None, lossless_container: "mov" };
pub const BLUR: Naming = Naming { suffix: results::BLUR, extension: None, container: None, lossless_container: "mov" };
pub const STILL: Naming =
    Naming { suffix: results::STILL, extension: Some("jpg"), container: None, lossless_container: "mov" };
pub const PREVIEW: Naming =
    Naming { suffix: results::PREVIEW, extension: Some("png"), container: None, lossless_container: "mov" };

pub struct Pair {
    pub input: PathBuf,
    pub output: PathBuf,
    /// Whether a file of the output's name may have been made from another source with the same stem, before this came.
    pub may_be_anothers: bool,
}

impl Naming {
    /// Gives editing codecs, and the codec that only Matroska has, a container that holds them.
    pub fn for_codec(self, codec: Option<&str>) -> Self {
        match codec {
            Some("prores" | "dnxhr") => Self { container: Some("mov"), ..self },
            Some("ffv1") => Self { container: Some("mkv"), ..self },
            Some(codec) if codec.contains("vp") || codec.contains("av1") => Self { lossless_container: "mkv", ..self },
            _ => self,
        }
    }

    /// `asked` if that is a file's name, else a name after the input's, in that folder or beside the input.
    pub fn output(self, input: &Path, asked: Option<&Path>) -> PathBuf {
        let names_a_folder = |path: &Path| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        match asked {
            Some(file) if !names_a_folder(file) => return file.to_owned(),
            None if is_pipe(input) && self.extension.is_none() => return input.to_owned(),
            _ => {}
        }
        let input =
            if input.file_name().is_none() { input.canonicalize().unwrap_or_default() } else { input.to_owned() };
        let stem = if input.is_dir() { input.file_name() } else { input.file_stem() }.unwrap_or_default();
        let mut name = match stem.to_str().and_then(|stem| stem.split_once('%')) {
            _ if is_pipe(&input) => "input".into(),
            // One picture takes the part of a sequence's name that comes before the number.
            Some((before, _)) if self.extension.is_some() && !input.exists() => {
                before.trim_end_matches(['.', '_']).into()
            }
            // And no name of one picture may read as a sequence.
            Some((before, after)) if self.extension.is_some() => format!("{before}_{}", after.replace('%', "_")).into(),
            _ => stem.to_owned(),
        };
        name.push(self.suffix);
        let own = input.extension().filter(|_| can_write(&input) && !input.is_dir() && !is_animation(&input));
        let other = || if has_lossless_sound(&input) { self.lossless_container } else { "mp4" }.as_ref();
        let extension = self.extension.or(self.container).map(AsRef::as_ref).or(own).unwrap_or_else(other);
        asked.map_or_else(|| input.with_file_name(&name), |folder| folder.join(&name)).with_added_extension(extension)
    }

    /// Each input with its output. A folder stands for the videos in it, or else for its pictures as one clip.
    pub fn pairs(self, inputs: &[PathBuf], asked: Option<&Path>, observer: &dyn Observer) -> Result<Vec<Pair>, Error> {
        let mut all = Vec::new();
        let is_one_file = asked.is_some_and(|asked| self.output("a".as_ref(), Some(asked)) == asked);
        for input in inputs {
            let has_pictures =
                || input.read_dir().is_ok_and(|entries| entries.flatten().any(|entry| is_picture(&entry.path())));
            let mut videos = if input.is_dir() { videos_in(input, observer)? } else { Vec::new() };
            if is_one_file && !videos.is_empty() && has_pictures() {
                let why =
                    format!("one output is made of the pictures in {}, so its videos are passed over", input.display());
                observer.note(&why.into());
                videos.clear();
            }
            all.extend(if videos.is_empty() { vec![input.clone()] } else { videos });
        }
        if let Some(file) = asked.filter(|_| is_one_file && all.len() > 1) {
            return Err(Error::usage(format!(
                "-o {} is not a folder, and there are {} inputs",
                file.display(),
                all.len()
            ))
            .hint(if is_picture(&all[0]) {
                "to make one clip of pictures, name their folder or a pattern like %04d.png"
            } else {
                "name a folder that exists, or leave -o out to write beside each input"
            }));
        }
        if let [_, second] = inputs
            && asked.is_none()
            && can_write(second)
            && !is_picture(second)
            && !second.exists()
        {
            return Err(Error::reading(second, "there is no such file")
                .hint(format!("if it is the output, write -o {}", second.display())));
        }
        let mut pairs: Vec<_> = all.into_iter().map(|input| (input.clone(), self.output(&input, asked))).collect();
        // Compared without case, as Windows and macOS do.
        let key = |path: &Path| std::path::absolute(path).unwrap_or_default().to_string_lossy().to_lowercase();
        let mut uses = HashMap::<_, usize>::new();
        pairs.iter().for_each(|(_, output)| *uses.entry(key(output)).or_default() += 1);
        // Of sources with one stem, those that change their kind of file get their own kind in the name.
        for (input, output) in
            pairs.iter_mut().filter(|(input, output)| uses[&key(output)] > 1 && input.extension() != output.extension())
        {
            *output = with_mark(output, &input.extension().unwrap_or_default().to_string_lossy());
        }
        let mut taken: HashSet<_> = pairs.iter().map(|(input, _)| key(input)).collect();
        match pairs.iter().find(|(_, output)| pairs.len() > 1 && !taken.insert(key(output))) {
            Some((input, output)) => {
                let why =
                    format!("{} would go to {}, which another input has or goes to", input.display(), output.display());
                Err(Error::usage(why).hint("run it on its own, with -o"))
            }
            None => {
                let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
                let pair = |(input, output): (PathBuf, PathBuf)| {
                    let is_shared = uses.get(&key(&output)).is_some_and(|uses| *uses > 1);
                    Pair { may_be_anothers: is_shared && modified(&output) < modified(&input), input, output }
                };
                Ok(pairs.into_iter().map(pair).collect())
            }
        }
    }
}

/// `path` with a hyphen and `mark` before its extension.
fn with_mark(path: &Path, mark: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{mark}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

/// `path`, or the first numbered name like it that no file has.
pub fn unused(path: PathBuf) -> PathBuf {
    let numbered = (2..).map(|n: u32| with_mark(&path, &n.to_string()));
    std::iter::once(path.clone()).chain(numbered).find(|path| !path.exists()).unwrap_or_default()
}
