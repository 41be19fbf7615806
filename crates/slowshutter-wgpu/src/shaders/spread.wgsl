// The movers whose streaks cross each tile.

// Whether a streak from somewhere in a tile `offset` away can touch this one: a line against a square.
fn reaches(mover: vec2u, offset: vec2f) -> bool {
    let half = 0.5 * unpack_streak(mover.x);
    let sideways = abs(offset.x * half.y - offset.y * half.x);
    return all(abs(offset) < abs(half) + u.tile) && sideways <= u.tile * (abs(half.x) + abs(half.y));
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    let tile = pixel_at(position);
    let reach = i32(u.reach);
    let last = vec2i(u.tiles_size) - 1;
    var movers = Movers();
    for (var y = -reach; y <= reach; y++) {
        for (var x = -reach; x <= reach; x++) {
            let other = clamp(tile + vec2i(x, y), vec2i(0), last);
            let theirs = textureLoad(tiles, other, 0);
            let offset = vec2f(other - tile) * u.tile;
            consider(&movers, theirs.xy * u32(reaches(theirs.xy, offset)));
            consider(&movers, theirs.zw * u32(reaches(theirs.zw, offset)));
        }
    }
    return vec4u(movers.fastest, movers.odd);
}
