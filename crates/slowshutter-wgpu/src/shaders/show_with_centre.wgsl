// `mix(blurred, centre frame, s)`
@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = pixel_at(position);
    let blurred = bitcast<vec4f>(textureLoad(history, pixel, 0));
    let frame = source_at(pixel);
    let centre = select(blurred, frame, is_finite(frame));
    let s = sharpness(pixel);
    if PREMULTIPLIED {
        return convert(weigh(centre, s, blurred), TO_TARGET);
    }
    return convert(unpremultiply(weigh(premultiply(centre), s, premultiply(blurred)), centre.rgb), TO_TARGET);
}
