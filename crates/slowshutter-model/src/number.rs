//! Exact numbers. Every setting bounds its denominator, so that the planner's products fit in 128 bits.

pub(crate) type Exact = num_rational::Ratio<i128>;

pub(crate) fn to_f64(value: Exact) -> f64 {
    *value.numer() as f64 / *value.denom() as f64
}

/// `value` itself if its denominator is at most `denominator`, else the nearest multiple of `1 / denominator`.
pub(crate) fn bounded(value: Exact, denominator: i128) -> Exact {
    if *value.denom() <= denominator { value } else { (value * denominator).round() / denominator }
}

/// To nine decimal places. `None` for NaN and for magnitudes above 10¹².
pub(crate) fn from_f64(value: f64) -> Option<Exact> {
    (value.abs() <= 1e12).then(|| Exact::new((value * 1e9).round() as i128, 1_000_000_000))
}

/// Reads `2`, `0.25` or `1/120`.
pub(crate) fn parse(text: &str) -> Option<Exact> {
    let decimal = |part: &str| from_f64(part.trim().parse().ok()?);
    match text.split_once('/') {
        None => decimal(text),
        Some((above, below)) => Some(decimal(above)? / decimal(below).filter(|below| *below > Exact::ZERO)?),
    }
}

/// Writes what [`parse`] reads back exactly: a decimal where there is a short one, else a fraction.
pub(crate) fn show(value: Exact) -> String {
    if 1_000_000 % value.denom() == 0 { to_f64(value).to_string() } else { value.to_string() }
}
