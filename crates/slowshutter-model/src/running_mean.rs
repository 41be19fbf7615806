use crate::SettingError;

/// The weights of a mean that is complete after every frame: `mean = keep · mean + (1 − keep) · frame`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunningMean {
    total: f64,
}

impl RunningMean {
    /// Counts a frame in, and returns `keep`. The weights' scale does not matter.
    pub fn add(&mut self, weight: f64) -> Result<f64, SettingError> {
        let total = self.total + weight;
        if !(weight >= 0.0 && total.is_finite()) {
            return Err(SettingError { setting: "a weight", expected: "finite, and 0 or more" });
        }
        let before = std::mem::replace(&mut self.total, total);
        Ok(if before > 0.0 { before / total } else { 0.0 })
    }

    /// The sum of the weights so far.
    pub fn total(self) -> f64 {
        self.total
    }
}
