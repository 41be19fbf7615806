// A streak in one word: eighths of a pixel, up to 4095 pixels on each axis. Lavapipe reads half floats more slowly.

fn pack_streak(streak: vec2f) -> u32 {
    let eighths = vec2u(vec2i(round(8.0 * streak)));
    return (eighths.x & 0xffffu) | (eighths.y << 16u);
}

fn unpack_streak(word: u32) -> vec2f {
    return 0.125 * vec2f(vec2i(vec2u(word << 16u, word)) >> vec2u(16u));
}
