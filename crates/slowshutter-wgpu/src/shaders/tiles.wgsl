// The movers within each tile.

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    let side = i32(u.tile);
    let corner = pixel_at(position) * side;
    let last = vec2i(u.packed_size) - 1;
    var movers = Movers();
    for (var y = 0; y < side; y++) {
        // One pixel in four, staggered so as to meet every upright and level line.
        let row = corner + vec2i((y * 2 + ((y >> 1u) & 1)) & 3, y);
        var x = 0;
        loop {
            consider(&movers, textureLoad(packed, min(row + vec2i(x, 0), last), 0).zw);
            consider(&movers, textureLoad(packed, min(row + vec2i(x + 4, 0), last), 0).zw);
            x += 8;
            if x >= side {
                break;
            }
        }
    }
    return vec4u(movers.fastest, movers.odd);
}
