//! Labelled pictures side by side.

use image::{Rgb, RgbImage, imageops};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster};

/// Panels are shrunk so that the sheet is no wider than this.
const WIDEST: u32 = 3840;
const LABEL_HEIGHT: u32 = 44;

/// The panels in a grid, each under its label. `stretch` makes their pixels square.
pub(crate) fn lay_out(panels: Vec<(&str, RgbImage)>, stretch: f64) -> RgbImage {
    let (count, (own_width, own_height)) = (panels.len() as u32, panels[0].1.dimensions());
    let columns = if count <= 3 { count } else { (f64::from(count).sqrt().ceil()) as u32 };
    let shrink = (f64::from(WIDEST / columns) / (f64::from(own_width) * stretch)).min(1.0);
    let [width, height] =
        [f64::from(own_width) * stretch, own_height.into()].map(|side| ((side * shrink).round() as u32).max(1));
    let mut sheet =
        RgbImage::from_pixel(columns * width, count.div_ceil(columns) * (height + LABEL_HEIGHT), Rgb([24; 3]));
    for (n, (label, mut panel)) in (0..).zip(panels) {
        let (left, top) = (n % columns * width, n / columns * (height + LABEL_HEIGHT));
        if panel.dimensions() != (width, height) {
            panel = imageops::thumbnail(&panel, width, height);
        }
        imageops::replace(&mut sheet, &panel, left.into(), (top + LABEL_HEIGHT).into());
        let (size, mut x) = (if width < 400 { RasterHeight::Size16 } else { RasterHeight::Size32 }, left + 8);
        for letter in label.chars().filter_map(|letter| get_raster(letter, FontWeight::Regular, size)) {
            for (y, row) in (top + (LABEL_HEIGHT - size.val() as u32) / 2..).zip(letter.rows()) {
                (x..left + width).zip(row).for_each(|(x, ink)| sheet.put_pixel(x, y, Rgb([(*ink).max(24); 3])));
            }
            x += letter.width() as u32;
        }
    }
    sheet
}
