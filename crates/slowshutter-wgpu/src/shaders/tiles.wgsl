// The movers within each tile.

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    let side = i32(u.tile);
    let corner = pixel_at(position) * side;
    let last = vec2i(u.packed_size) - 1;
    var movers = Movers();
    for (var y = 0; y < side; y++) {
        // A chequerboard still meets every upright and level line.
        for (var x = y & 1; x < side; x += 2) {
            consider(&movers, textureLoad(packed, min(corner + vec2i(x, y), last), 0).zw);
        }
    }
    return vec4u(movers.fastest, movers.odd);
}
