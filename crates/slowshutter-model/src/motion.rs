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
    /// What becomes of a frame that shows the last one's picture again.
    Repeats, "repeats" {
        /// Where the source failed to update it, motion is rebuilt through it. Any other stillness is a hold.
        Detect = "detect",
        /// All stillness is a hold, and stays as long and where it was.
        Keep = "keep",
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
