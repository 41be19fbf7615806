/// How a stored picture is turned to be upright: first its axes are swapped, then it is flipped.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Orientation {
    pub transposed: bool,
    flip_x: bool,
    flip_y: bool,
}

impl Orientation {
    /// From the bytes of a display matrix, which shows the stored (x, y) at (a·x + c·y, b·x + d·y). Other angles
    /// than quarter turns go to the nearest.
    pub fn from_matrix(bytes: &[u8]) -> Self {
        let terms: Vec<i64> = bytes.as_chunks().0.iter().map(|term| i32::from_ne_bytes(*term).into()).collect();
        match terms[..] {
            [a, b, _, c, d, ..] if b.abs() + c.abs() > a.abs() + d.abs() => {
                Self { transposed: true, flip_x: c < 0, flip_y: b < 0 }
            }
            [a, _, _, _, d, ..] => Self { transposed: false, flip_x: a < 0, flip_y: d < 0 },
            _ => Self::default(),
        }
    }

    pub fn turn<T>(self, (across, down): (T, T)) -> (T, T) {
        if self.transposed { (down, across) } else { (across, down) }
    }

    /// The FFmpeg filter that does it.
    pub fn filter(self) -> Option<&'static str> {
        Some(match (self.transposed, self.flip_x, self.flip_y) {
            (false, false, false) => return None,
            (false, true, false) => "hflip",
            (false, false, true) => "vflip",
            (false, true, true) => "hflip,vflip",
            (true, false, false) => "transpose=cclock_flip",
            (true, true, false) => "transpose=clock",
            (true, false, true) => "transpose=cclock",
            (true, true, true) => "transpose=clock_flip",
        })
    }
}
