use std::{fmt, str::FromStr, sync::Arc};

use crate::{Position, SettingError, Time, Timebase};

/// A value that can change in time.
pub trait Keyable: Copy + PartialEq {
    /// The value `share` of the way to `other`.
    fn toward(self, other: Self, share: f64) -> Self;

    /// Refuses two values that cannot be keys of one setting.
    fn check_beside(self, _other: Self) -> Result<(), SettingError> {
        Ok(())
    }
}

/// A setting's value at some times of the source. One key makes it constant.
///
/// A value holds before the first key and after the last, and goes between keys by smoothstep. Two keys at one time
/// make a step.
#[derive(Clone, Debug, PartialEq)]
pub struct Keys<T, At = Time>(Arc<[(At, T)]>);

pub(crate) fn smoothstep(x: f64) -> f64 {
    x * x * (3.0 - 2.0 * x)
}

impl<T: Keyable, At: Copy + PartialOrd> Keys<T, At> {
    /// At least one key, in order of time.
    pub fn new(keys: impl IntoIterator<Item = (At, T)>) -> Result<Self, SettingError> {
        let keys: Arc<[_]> = keys.into_iter().collect();
        if keys.is_empty() || keys.windows(2).any(|pair| pair[0].0 > pair[1].0) {
            return Err(SettingError { setting: "keys", expected: "at least one, in order of time" });
        }
        keys.windows(2).try_for_each(|pair| pair[0].1.check_beside(pair[1].1))?;
        Ok(Self(keys))
    }

    /// Each key's time and value.
    pub fn keys(&self) -> &[(At, T)] {
        &self.0
    }

    /// Each key's value. No value in between lies outside their range.
    pub fn values(&self) -> impl Iterator<Item = T> {
        self.0.iter().map(|(_, value)| *value)
    }

    /// Its value, if that never changes.
    pub fn constant(&self) -> Option<T> {
        Some(self.0[0].1).filter(|first| self.values().all(|value| value == *first))
    }
}

impl<T: Keyable> Keys<T> {
    /// Its value at a time of the source.
    pub fn at(&self, time: Time) -> T {
        let next = self.0.partition_point(|(at, _)| *at <= time);
        let ((from, before), (to, after)) = (self.0[next.saturating_sub(1)], self.0[next.min(self.0.len() - 1)]);
        if before == after || time == from {
            return before;
        }
        before.toward(after, smoothstep((time - from).as_secs_f64() / (to - from).as_secs_f64()))
    }
}

impl<T: Keyable> Keys<T, Position> {
    /// With frames and timecode turned into times.
    pub fn resolve(&self, timebase: Timebase) -> Result<Keys<T>, SettingError> {
        let keys = self.0.iter().map(|(at, value)| Ok((at.resolve(timebase)?, *value)));
        Keys::new(keys.collect::<Result<Vec<_>, SettingError>>()?)
    }
}

impl<T, At: Default> From<T> for Keys<T, At> {
    fn from(value: T) -> Self {
        Self(Arc::new([(At::default(), value)]))
    }
}

impl<T: Default, At: Default> Default for Keys<T, At> {
    fn default() -> Self {
        T::default().into()
    }
}

/// Reads one value, or keys like `1@2s,0.25@2.5s`.
impl<T, At> FromStr for Keys<T, At>
where
    T: Keyable + FromStr<Err = SettingError>,
    At: Copy + Default + PartialOrd + FromStr<Err = SettingError>,
{
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        if !text.contains('@') {
            return text.parse::<T>().map(Self::from);
        }
        let key = |key: &str| match key.split_once('@') {
            Some((value, at)) => Ok((at.parse()?, value.parse()?)),
            None => Err(SettingError { setting: "each key", expected: "written VALUE@TIME, as in 1@2s,0.25@2.5s" }),
        };
        Self::new(text.split(',').map(key).collect::<Result<Vec<_>, _>>()?)
    }
}

impl<T: fmt::Display, At: fmt::Display> fmt::Display for Keys<T, At> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            [(_, value)] => value.fmt(f),
            keys => f.write_str(&keys.iter().map(|(at, value)| format!("{value}@{at}")).collect::<Vec<_>>().join(",")),
        }
    }
}
