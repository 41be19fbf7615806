// A tile keeps two movers, each a packed streak and a nearness: the fastest, and the one that is most unlike it.

struct Movers {
    fastest: vec2u,
    odd: vec2u,
    fastest_streak: vec2f,
    odd_streak: vec2f,
}

// What hardly moves cannot pass in front of anything.
fn oddness(streak: vec2f, fastest: vec2f) -> f32 {
    let apart = streak - fastest;
    return f32(dot(streak, streak) > 1.0) * (1.0 + dot(apart, apart));
}

fn consider(movers: ptr<function, Movers>, mover: vec2u) {
    let streak = unpack_streak(mover.x);
    let is_fastest = dot(streak, streak) > dot(movers.fastest_streak, movers.fastest_streak);
    let loser = select(mover, movers.fastest, is_fastest);
    let loser_streak = select(streak, movers.fastest_streak, is_fastest);
    movers.fastest = select(movers.fastest, mover, is_fastest);
    movers.fastest_streak = select(movers.fastest_streak, streak, is_fastest);

    let is_odder = oddness(loser_streak, movers.fastest_streak) > oddness(movers.odd_streak, movers.fastest_streak);
    movers.odd = select(movers.odd, loser, is_odder);
    movers.odd_streak = select(movers.odd_streak, loser_streak, is_odder);
}
