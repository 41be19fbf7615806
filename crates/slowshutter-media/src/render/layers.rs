//! Which of an EXR file's channels are colour, velocity and depth, and which of them belong together.

use std::path::Path;

use exr::meta::attribute::{AttributeValue, SampleType};
use exr::meta::header::Header;

use crate::picture::openexr::ChannelId;
use crate::{Error, Result};

/// Channels whose names differ only after the last dot.
#[derive(Clone, PartialEq)]
pub(super) struct Pass {
    /// Such as `ViewLayer.Combined`.
    pub name: String,
    channels: Vec<(String, ChannelId)>,
    is_data: bool,
}

/// Passes that hold numbers and not light, though some renderers name their channels R, G and B.
const DATA_WORDS: &[&str] = &[
    "crypto",
    "normal",
    "position",
    "vector",
    "motion",
    "velocit",
    "depth",
    "denois",
    "index",
    "objectid",
    "materialid",
    "samplecount",
    "tangent",
];
const DATA_NAMES: &[&str] = &[
    "n", "ng", "nw", "p", "pref", "pw", "pworld", "z", "uv", "st", "id", "mv", "mist", "speed", "forward", "backward",
];

fn plain(word: &str) -> String {
    word.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase()
}

impl Pass {
    /// The channels that have these names, if it has them all.
    fn find(&self, names: &[&str]) -> Option<Vec<ChannelId>> {
        let find = |name: &&str| self.channels.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|own| own.1);
        names.iter().map(find).collect()
    }

    fn first_of(&self, choices: &[&str]) -> Option<Vec<ChannelId>> {
        choices.iter().find_map(|names| self.find(&names.split(' ').collect::<Vec<_>>()))
    }

    /// Red, green, blue and perhaps alpha, if it holds light.
    pub fn colour(&self) -> Option<Vec<ChannelId>> {
        let grey: &[_] = if self.name.is_empty() { &["Y Y Y A", "Y Y Y"] } else { &[] };
        let rgb = self.first_of(&["R G B A", "R G B", "red green blue alpha", "red green blue"]);
        rgb.or_else(|| self.first_of(grey)).filter(|_| !self.is_data)
    }

    /// Its channels as vectors: four as Blender has them, or x and y.
    fn vectors(&self) -> Option<Vec<ChannelId>> {
        let four = self.first_of(&["X Y Z W", "R G B A"]).filter(|_| self.has_word(&["vector"]));
        four.or_else(|| self.first_of(&["X Y Z W", "X Y", "U V", "R G", "red green"]))
    }

    pub fn is_blenders_vectors(&self) -> bool {
        self.has_word(&["vector"]) && self.vectors().is_some_and(|channels| channels.len() == 4)
    }

    fn has_word(&self, words: &[&str]) -> bool {
        self.name.split('.').any(|word| words.contains(&&*plain(word)))
    }

    /// Whether its name differs from that of Blender's `vectors` only where that says `Vector`.
    pub fn is_beside(&self, vectors: &Self) -> bool {
        let (own, other) = (self.name.split('.'), vectors.name.split('.'));
        own.clone().count() == other.clone().count() && own.zip(other).all(|(a, b)| a == b || plain(b) == "vector")
    }

    /// How likely it is to be the finished picture, the likeliest least.
    pub fn rank(&self) -> usize {
        let is = [self.name.is_empty(), self.has_word(&["composite"]), self.has_word(&["combined", "rgba", "beauty"])];
        is.iter().position(|is| *is).unwrap_or(is.len())
    }

    /// For one of Blender's light passes, the name of the colour pass that compositing multiplies it by.
    pub fn factor(&self) -> Option<String> {
        let endings = [(" Direct", " Color"), (" Indirect", " Color"), ("Dir", "Col"), ("Ind", "Col")];
        endings.iter().find_map(|(light, colour)| {
            let (before, after) = self.name.rsplit_once(light)?;
            (after.is_empty() || after.starts_with('.')).then(|| format!("{before}{colour}{after}"))
        })
    }
}

/// The passes of one file.
pub(super) struct Passes<'a> {
    path: &'a Path,
    pub all: Vec<Pass>,
}

impl<'a> Passes<'a> {
    pub fn of(path: &'a Path, headers: &[Header]) -> Self {
        let attributes =
            headers.iter().flat_map(|own| own.own_attributes.other.iter().chain(&own.shared_attributes.other));
        let mattes = attributes.filter_map(|(key, value)| match (key.to_string(), value) {
            (key, AttributeValue::Text(name)) if key.starts_with("cryptomatte/") && key.ends_with("/name") => {
                Some(name.to_string())
            }
            _ => None,
        });
        let (mattes, mut all) = (mattes.collect::<Vec<_>>(), Vec::<Pass>::new());
        for (part, header) in headers.iter().enumerate() {
            let part_name = header.own_attributes.layer_name.as_ref().filter(|_| headers.len() > 1);
            for (place, channel) in header.channels.list.iter().enumerate() {
                let full = channel.name.to_string();
                let (name, own) = match full.rsplit_once('.') {
                    Some((name, own)) => (name.to_owned(), own),
                    None => (part_name.map(ToString::to_string).unwrap_or_default(), &*full),
                };
                let at = all.iter().position(|pass| pass.name == name && pass.find(&[own]).is_none());
                let at = at.unwrap_or_else(|| {
                    // The first of several words is a view layer's name, which may be anything.
                    let mut words = name.split('.').skip(usize::from(name.contains('.'))).map(plain);
                    let is_data = mattes.iter().any(|matte| name.starts_with(matte))
                        || words.any(|word| {
                            DATA_NAMES.contains(&&*word) || DATA_WORDS.iter().any(|data| word.contains(data))
                        });
                    all.push(Pass { name, channels: Vec::new(), is_data });
                    all.len() - 1
                });
                if channel.sample_type != SampleType::U32 {
                    all[at].channels.push((own.to_owned(), (part, place)));
                }
            }
        }
        Self { path, all }
    }

    /// As in `ViewLayer.Combined.{A,B,G,R}, ViewLayer.Depth.Z`.
    pub fn list(&self) -> String {
        let passes = self.all.iter().filter(|pass| !pass.channels.is_empty()).map(|pass| {
            let own: Vec<_> = pass.channels.iter().map(|(name, _)| &**name).collect();
            match (&*pass.name, &own[..]) {
                ("", _) => own.join(", "),
                (name, [own]) => format!("{name}.{own}"),
                (name, _) => format!("{name}.{{{}}}", own.join(",")),
            }
        });
        passes.collect::<Vec<_>>().join(", ")
    }

    pub fn lacks(&self, what: &str) -> Error {
        Error::reading(self.path, format!("it has no {what}; its channels are {}", self.list()))
    }

    fn pass(&self, name: &str) -> Option<&Pass> {
        self.all
            .iter()
            .find(|pass| pass.name == name)
            .or_else(|| self.all.iter().find(|pass| pass.has_word(&[&plain(name)])))
    }

    fn channel(&self, name: &str) -> Option<ChannelId> {
        let (pass, own) = name.rsplit_once('.').unwrap_or(("", name));
        self.all.iter().filter(|other| other.name == pass).find_map(|pass| Some(pass.find(&[own])?[0]))
    }

    /// The two or four channels that the user named, by their pass or one by one. A file of vectors needs no names.
    pub fn named_vectors(&self, names: &[String]) -> Result<Vec<ChannelId>> {
        match names {
            [] => {
                let blenders = self.all.iter().filter(|pass| pass.is_blenders_vectors());
                blenders.chain(&self.all).find_map(Pass::vectors).ok_or_else(|| self.lacks("vectors"))
            }
            [name] => self.pass(name).and_then(Pass::vectors).ok_or_else(|| self.lacks(&format!("vector pass {name}"))),
            _ => names
                .iter()
                .map(|name| self.channel(name).ok_or_else(|| self.lacks(&format!("channel {name}"))))
                .collect(),
        }
    }

    /// The channel that the user named, or the first of the pass that they named. A file of depth needs no name.
    pub fn named_depth(&self, name: Option<&String>) -> Result<ChannelId> {
        let found = match name {
            Some(name) => self.channel(name).or_else(|| self.pass(name).and_then(depth_in)),
            None => self.depth(None).or_else(|| self.all.iter().find_map(depth_in)),
        };
        found.ok_or_else(|| self.lacks(&name.map_or("depth".to_owned(), |name| format!("channel {name}"))))
    }

    /// The depth that goes with Blender's `vectors`, or any.
    pub fn depth(&self, vectors: Option<&Pass>) -> Option<ChannelId> {
        let near = || self.all.iter().filter(|pass| vectors.is_none_or(|vectors| pass.is_beside(vectors)));
        let named = |words: &[&str]| near().filter(|pass| pass.has_word(words)).find_map(depth_in);
        named(&["depth", "z", "zdepth"]).or_else(|| self.channel("Z")).or_else(|| named(&["mist"]))
    }
}

fn depth_in(pass: &Pass) -> Option<ChannelId> {
    pass.first_of(&["Z", "R"]).map(|found| found[0]).or(pass.channels.first().map(|(_, id)| *id))
}
