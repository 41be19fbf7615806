/// Where each point of the first frame is in another: a homography, which is exact for a camera that only turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View(pub(crate) [[f64; 3]; 3]);

/// A point of the first frame, where it is seen in another, and how much that counts.
pub(super) type Sighting = ([f32; 2], [f32; 2], f32);

impl View {
    /// The first frame's own.
    pub const FIRST: Self = Self::shifted(0.0, 0.0);

    /// Of a frame in which everything lies this many pixels further right and down.
    pub const fn shifted(x: f64, y: f64) -> Self {
        Self([[1.0, 0.0, x], [0.0, 1.0, y], [0.0, 0.0, 1.0]])
    }

    /// Where a point of the first frame is. Both are in pixels, from the centre of the top left one.
    #[inline(always)]
    pub fn at(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let row = |n: usize| self.0[n][0] * f64::from(x) + self.0[n][1] * f64::from(y) + self.0[n][2];
        let scale = row(2).recip();
        [(row(0) * scale) as f32, (row(1) * scale) as f32]
    }

    /// Its matrix, row by row.
    pub(crate) fn matrix(&self) -> [[f32; 3]; 3] {
        self.0.map(|row| row.map(|term| term as f32))
    }

    /// The root mean square of the pixels by which the quarters of a frame of this size have moved.
    pub fn distance(&self, (width, height): (usize, usize)) -> f32 {
        let points =
            [[1., 1.], [3., 1.], [1., 3.], [3., 3.]].map(|[x, y]| [x * width as f32 / 4.0, y * height as f32 / 4.0]);
        (points.iter().map(|point| self.miss(*point, *point)).sum::<f32>() / 4.0).sqrt()
    }

    /// The square of the distance between where a point should be and where it is `seen`.
    pub(crate) fn miss(&self, point: [f32; 2], seen: [f32; 2]) -> f32 {
        let [x, y] = self.at(point);
        (x - seen[0]).powi(2) + (y - seen[1]).powi(2)
    }

    /// The same view, in coordinates that are `scale` times these, plus `offset`.
    pub(crate) fn rescaled(&self, scale: f64, offset: [f64; 2]) -> Self {
        let times =
            |a: [[f64; 3]; 3], b: [[f64; 3]; 3]| a.map(|row| [0, 1, 2].map(|n| (0..3).map(|k| row[k] * b[k][n]).sum()));
        let zoom = |by: f64, [x, y]: [f64; 2]| [[by, 0.0, x], [0.0, by, y], [0.0, 0.0, 1.0]];
        Self(times(times(zoom(scale, offset), self.0), zoom(scale.recip(), offset.map(|offset| -offset / scale))))
    }

    /// The least-squares view, if it is one that a hand could cause.
    ///
    /// Shear and perspective are held back a little, so that points in one corner do not bend the rest of the frame.
    pub(crate) fn fit((width, height): (usize, usize), sightings: impl IntoIterator<Item = Sighting>) -> Option<Self> {
        let (unit, middle) = (width.max(height) as f64 / 2.0, [width as f64 / 2.0, height as f64 / 2.0]);
        let mut system = [[0.0; 9]; 8];
        let mut add = |row: [f64; 9], weight: f64| {
            for (sums, term) in system.iter_mut().zip(row).filter(|(_, term)| *term != 0.0) {
                sums.iter_mut().zip(row).for_each(|(sum, other)| *sum += weight * term * other);
            }
        };
        for (point, seen, weight) in sightings {
            let [[x, y], [u, v]] = [point, seen].map(|own| [0, 1].map(|n| (f64::from(own[n]) - middle[n]) / unit));
            add([x, y, 1.0, 0.0, 0.0, 0.0, -x * u, -y * u, u], weight.into());
            add([0.0, 0.0, 0.0, x, y, 1.0, -x * v, -y * v, v], weight.into());
        }
        add([1.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0], 2e-3);
        add([0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0], 2e-3);
        add([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0], 3e-4);
        add([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0], 3e-4);
        // Normal equations are positive definite, so Gauss-Jordan needs no pivoting.
        for n in 0..8 {
            let pivot = system[n].map(|term| term / system[n][n]);
            system = system.map(|row| std::array::from_fn(|k| row[k] - row[n] * pivot[k]));
            system[n] = pivot;
        }
        let [a, b, c, d, e, f, g, h] = system.map(|row| row[8]);
        let is_plausible =
            (0.4..2.5).contains(&(a * e - b * d)) && (a - e).abs() + (b + d).abs() + g.abs() + h.abs() < 0.6;
        is_plausible.then(|| Self([[a, b, c], [d, e, f], [g, h, 1.0]]).rescaled(unit, middle))
    }
}
