// The source's colour, in the space in which it is summed.
fn source_at(pixel: vec2i) -> vec4f {
    return convert(textureLoad(source, pixel + source_corner(), 0), FROM_SOURCE);
}
