// Puts all that a tap needs in one texel: colour as half floats, streak and nearness.

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    let pixel = pixel_at(position);
    let raw = source_at(pixel);
    let colour = select(vec4f(0.0), clamp(raw, vec4f(-65504.0), vec4f(65504.0)), is_finite(raw));
    let surface = surface_at(pixel);
    let halves = vec2u(pack2x16float(colour.rg), pack2x16float(colour.ba));
    return vec4u(halves, pack_streak(surface.streak), bitcast<u32>(surface.nearness));
}
