use crate::keyword::keywords;

keywords! {
    /// What is summed.
    Light, "light" {
        /// Light, as a camera sums it: half black and half white gives sRGB 188.
        Linear = "linear",
        /// Code values, as classic engines do: half black and half white gives 128.
        Encoded = "encoded",
    }
}
