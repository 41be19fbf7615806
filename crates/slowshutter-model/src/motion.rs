use crate::keyword::keywords;

keywords! {
    /// Where the light between two source frames comes from.
    Motion, "motion" {
        /// A velocity pass if there is one, else flow; and the frames themselves wherever little moves between them.
        Auto = "auto",
        /// Each frame holds until the next.
        None = "none",
        /// It is rebuilt along the motion that is found between the frames.
        Flow = "flow",
        /// It is rebuilt along a rendered frame's velocity pass.
        Vectors = "vectors",
    }
}

keywords! {
    /// Whether an exposure stops at a scene cut.
    Cuts, "cuts" {
        /// No light crosses one.
        Detect = "detect",
        /// They are frames like any other.
        Ignore = "ignore",
    }
}
