use std::fmt;

/// What an effect takes for one frame. It displays as cells of a Markdown table.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// The GPU's time.
    pub milliseconds: f64,
    /// The frame's width and height.
    pub size: [u32; 2],
    /// The GPU memory that the effect holds.
    pub bytes: isize,
}

impl Cost {
    /// The head of a table whose rows are a name, a cost, and figures in the columns `more`.
    pub fn heading(title: &str, more: &[&str]) -> String {
        let columns = [&["ms a frame", "ns a pixel", "Memory"], more].concat();
        format!("| {title} | {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len()))
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { milliseconds, size: [width, height], bytes } = *self;
        let nanoseconds = milliseconds * 1e6 / f64::from(width * height);
        write!(f, "{milliseconds:.2} | {nanoseconds:.2} | {:.0} MB", bytes as f64 / 1e6)
    }
}
