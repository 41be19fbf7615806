@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return convert(bitcast<vec4f>(textureLoad(history, pixel_at(position), 0)), TO_TARGET);
}
