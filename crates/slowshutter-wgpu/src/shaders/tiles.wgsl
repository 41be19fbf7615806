// The movers within each tile.

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    let side = i32(u.tile);
    let corner = pixel_at(position) * side;
    let last = vec2i(u.packed_size) - 1;
    var movers = Movers();
    for (var y = 0; y < side; y++) {
        // One pixel in four, staggered so as to meet every upright and level line.
        for (var x = (y * 2 + ((y >> 1u) & 1)) & 3; x < side; x += 4) {
            consider(&movers, textureLoad(packed, min(corner + vec2i(x, y), last), 0).zw);
        }
    }
    return vec4u(movers.fastest, movers.odd);
}
