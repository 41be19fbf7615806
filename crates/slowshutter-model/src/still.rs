use crate::keyword::keywords;

keywords! {
    /// How frames add up to a long exposure.
    StillBlend, "blend" {
        /// The mean light, as through a dark filter: water, clouds, crowds.
        Mean = "mean",
        /// The most light at each pixel: light and star trails.
        Lighten = "lighten",
        /// The middle value at each pixel: passers-by vanish.
        Median = "median",
    }
}
