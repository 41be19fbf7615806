@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    return bitcast<vec4u>(advance(pixel_at(position)));
}
