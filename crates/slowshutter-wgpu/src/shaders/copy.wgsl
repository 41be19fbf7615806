@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let colour = source_at(pixel_at(position));
    if TO_STRAIGHT {
        return convert(unpremultiply(colour, colour.rgb), TO_TARGET);
    }
    if TO_PREMULTIPLIED {
        return convert(premultiply(colour), TO_TARGET);
    }
    return convert(colour, TO_TARGET);
}
