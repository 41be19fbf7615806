//! What the effects that move pixels share, to sample a picture between them.

mod cubic;
mod groups;

pub(crate) use self::cubic::cubic;
pub(crate) use self::groups::{Groups, set_lanes};

/// Replaces each NaN or infinite value by the one before it, so that sampling does not spread it.
pub(crate) fn mend(line: &mut [f32]) {
    if !line.iter().fold(true, |all, value| all & value.is_finite()) {
        line.iter_mut().fold(0.0, |before, value| {
            *value = if value.is_finite() { *value } else { before };
            *value
        });
    }
}
