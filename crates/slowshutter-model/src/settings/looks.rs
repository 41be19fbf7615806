use super::{Feature, Setting, Settings};

/// A ready-made set of settings.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    /// Its name in every front end.
    pub name: &'static str,
    /// The features that it suits.
    pub features: &'static [Feature],
    values: &'static [(Setting, &'static str)],
}

impl Look {
    /// In the order in which they are shown.
    pub const ALL: &[Self] = {
        use {Feature::*, Setting::*};
        &[
            Self { name: "film", features: &[Blur], values: &[(Fps, "24"), (Shutter, "180")] },
            Self {
                name: "smooth-gameplay",
                features: &[Blur],
                values: &[(Fps, "60"), (Shutter, "540"), (Curve, "triangle")],
            },
            Self { name: "time-lapse", features: &[Blur], values: &[(Speed, "20"), (Shutter, "360")] },
            Self { name: "afterimage", features: &[Trail], values: &[(Amount, "0.92"), (Sharp, "radial")] },
            Self { name: "light-painting", features: &[Trail, Still], values: &[(Blend, "lighten"), (HalfLife, "2s")] },
        ]
    };

    /// The look of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|look| look.name == name)
    }

    /// What it stands for.
    pub fn settings(self) -> Settings {
        let mut settings = Settings::default();
        self.values.iter().for_each(|(setting, text)| settings.set(*setting, text).expect("a look's values are valid"));
        settings
    }
}
