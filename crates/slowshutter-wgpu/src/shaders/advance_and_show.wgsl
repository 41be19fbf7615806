struct Written {
    @location(0) shown: vec4f,
    @location(1) kept: vec4u,
}

@fragment
fn main(@builtin(position) position: vec4f) -> Written {
    let next = advance(pixel_at(position));
    return Written(convert(next, TO_TARGET), bitcast<vec4u>(next));
}
