//! Turns photographs upright, into memory that is there. The `image` crate takes new memory for each.

use image::metadata::Orientation;

/// Columns and rows that are turned together, so that both sides stay in the cache.
const SQUARE: usize = 32;

/// What makes stored pixels upright.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Turn {
    /// Whether stored rows become columns.
    pub is_transposed: bool,
    /// Whether the stored columns, and the stored rows, are read backwards.
    is_reversed: [bool; 2],
}

impl From<Orientation> for Turn {
    fn from(orientation: Orientation) -> Self {
        use Orientation::*;
        Self {
            is_transposed: matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH),
            is_reversed: [
                matches!(orientation, FlipHorizontal | Rotate180 | Rotate270 | Rotate270FlipH),
                matches!(orientation, FlipVertical | Rotate180 | Rotate90 | Rotate270FlipH),
            ],
        }
    }
}

impl Turn {
    /// The upright size of a stored one.
    pub fn size(self, (width, height): (usize, usize)) -> (usize, usize) {
        if self.is_transposed { (height, width) } else { (width, height) }
    }

    /// Takes packed pixels, and their stored size.
    pub fn apply(self, size: (usize, usize), stored: &[u8], upright: &mut [u8]) {
        macro_rules! with_bytes {
            ($($bytes:literal)*) => {
                match stored.len() / (size.0 * size.1) {
                    $($bytes => self.copy::<[u8; $bytes]>(size, stored.as_chunks().0, upright.as_chunks_mut().0),)*
                    _ => unreachable!("a pixel has one to four samples of 8 or 16 bits, or three or four floats"),
                }
            };
        }
        with_bytes!(1 2 3 4 6 8 12 16);
    }

    fn copy<T: Copy>(self, size: (usize, usize), stored: &[T], upright: &mut [T]) {
        let [(first_x, step_x), (first_y, step_y)] =
            [(0, size.0, 1), (1, size.1, size.0 as isize)].map(|(axis, count, step)| {
                if self.is_reversed[axis] { ((count as isize - 1) * step, -step) } else { (0, step) }
            });
        let (across, down) = if self.is_transposed { (step_y, step_x) } else { (step_x, step_y) };
        let width = self.size(size).0;
        for (band, rows) in upright.chunks_mut(SQUARE * width).enumerate() {
            for left in (0..width).step_by(SQUARE) {
                for (y, row) in (band * SQUARE..).zip(rows.chunks_mut(width)) {
                    let start = first_x + first_y + y as isize * down;
                    for (x, pixel) in (left as isize..).zip(&mut row[left..width.min(left + SQUARE)]) {
                        *pixel = stored[(start + x * across) as usize];
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_orientation_is_turned_as_the_image_crate_does() {
        let stored = image::RgbImage::from_fn(70, 33, |x, y| [x as u8, y as u8, 7].into());
        for orientation in (1..=8).filter_map(Orientation::from_exif) {
            let (mut expected, mut found) = (image::DynamicImage::from(stored.clone()), vec![0; 3 * 70 * 33]);
            expected.apply_orientation(orientation);
            Turn::from(orientation).apply((70, 33), &stored, &mut found);
            assert_eq!(Turn::from(orientation).size((70, 33)).0, expected.width() as usize);
            assert!(found == expected.as_bytes(), "{orientation:?}");
        }
    }
}
