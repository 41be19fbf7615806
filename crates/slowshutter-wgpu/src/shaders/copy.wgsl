@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return source_at(pixel_at(position));
}
