use crate::keyword::keywords;

keywords! {
    /// How much time is spent on rebuilding motion between frames.
    Quality, "quality" {
        /// The balance that suits most jobs.
        Default = "default",
        /// For previews and weak hardware.
        Fast = "fast",
        /// For final renders.
        High = "high",
    }
}
