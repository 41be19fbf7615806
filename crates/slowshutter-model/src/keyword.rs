/// Defines a setting whose values are words, so that each word is spelt in one place.
macro_rules! keywords {
    (
        $(#[$meta:meta])* $name:ident, $setting:literal {
            $(#[$first_meta:meta])* $first:ident = $first_word:literal $(| $alias:literal)?,
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[$first_meta])* #[default] $first,
            $($(#[$variant_meta])* $variant,)*
        }

        impl $name {
            /// The words that name the values, the default first.
            pub const WORDS: &[&str] = &[$first_word, $($word),*];
        }

        impl std::str::FromStr for $name {
            type Err = $crate::SettingError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text.trim().to_ascii_lowercase().as_str() {
                    $first_word $(| $alias)? => Ok(Self::$first),
                    $($word => Ok(Self::$variant),)*
                    _ => Err($crate::SettingError {
                        setting: $setting,
                        expected: concat!($first_word $(, " or ", $word)*),
                    }),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(Self::WORDS[*self as usize])
            }
        }
    };
}

pub(crate) use keywords;
