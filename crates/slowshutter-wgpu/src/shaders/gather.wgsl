// A pixel's light over the exposure, in layers. At the bottom is its own surface, sliding by. Over that lie up to two
// things that pass in front, each for the share of the time that it covers the pixel. Each layer is walked along its
// own streak, with as many taps as that is long.

struct Tap {
    colour: vec4f,
    streak: vec2f,
    nearness: f32,
}

fn tap_at(place: vec2f) -> Tap {
    let texel = textureLoad(packed, vec2i(clamp(place, vec2f(0.0), u.packed_size - 0.5)), 0);
    let colour = vec4f(unpack2x16float(texel.x), unpack2x16float(texel.y));
    return Tap(colour, unpack_streak(texel.z), bitcast<f32>(texel.w));
}

fn light_of(tap: Tap) -> vec4f {
    if PREMULTIPLIED {
        return tap.colour;
    }
    return premultiply(tap.colour);
}

// 0 for streaks that could be one surface's, and 1 for those that differ by more than a pixel and a quarter of their
// length.
fn unlikeness(a: vec2f, b: vec2f) -> f32 {
    let apart = a - b;
    return saturate(dot(apart, apart) / (0.5 + 0.03 * max(dot(a, a), dot(b, b))) - 1.0);
}

// The moment, from -0.5 to 0.5, by which a share of the light has arrived. The share too runs from -0.5 to 0.5.
fn moment_at(share: f32) -> f32 {
    if IS_BOX {
        return share;
    }
    let place = clamp(share + 0.5, 0.0, 0.9999) * f32(CURVE_PIECES);
    let piece = u.curve[i32(place)];
    return mix(piece.x, piece.y, fract(place)) - 0.5;
}

// Equal steps through the exposure's light, outward from its middle in pairs. A short streak gets one for each pixel
// that it crosses, which is exact. A long one gets longer steps, and jitter within them turns banding into grain.
struct Walk {
    step: f32,
    // Where the next step starts. Up to the first, the pixel sees itself. The last is cut short.
    start: f32,
    // Where a tap lies within its step.
    phase: f32,
}

fn walk_along(streak: vec2f, jitter: f32) -> Walk {
    // A curve hurries through some of the pixels, and its middle may be anywhere.
    let pixels = max(max(abs(streak.x), abs(streak.y)) * select(2.0, 1.0, IS_BOX), 1.0);
    let middle = f32(IS_BOX);
    let stride = max((pixels - middle) / f32(2 * MOST_PAIRS), 1.0);
    return Walk(stride / pixels, 0.5 * middle / pixels, 0.5 + (jitter - 0.5) * saturate(2.0 - 2.0 / stride));
}

struct Step {
    early: f32,
    late: f32,
    // Of the light, for each of the two moments.
    share: f32,
}

fn take_step(walk: ptr<function, Walk>) -> Step {
    let begin = walk.start;
    walk.start += walk.step;
    let share = min(walk.start, 0.5) - begin;
    let within = walk.phase * share;
    return Step(moment_at(within - share - begin), moment_at(within + begin), share);
}

fn is_over(walk: Walk) -> bool {
    return walk.start > 0.498;
}

struct Sum {
    light: vec4f,
    weight: f32,
}

fn with_tap(sum: Sum, tap: Tap, weight: f32) -> Sum {
    return Sum(sum.light + weight * light_of(tap), sum.weight + weight);
}

// Where the surface has run out, what lies behind it stands in for what it uncovers. Where something in front hides it,
// the rest of it stands in, so a sharp thing in front gets no halo.
fn with_own(sum: Sum, place: vec2f, own: Tap, moment: f32, share: f32) -> Sum {
    let tap = tap_at(place - moment * own.streak);
    return with_tap(sum, tap, share * (1.0 - unlikeness(tap.streak, own.streak) * f32(tap.nearness > own.nearness)));
}

fn own_layer(place: vec2f, own: Tap, jitter: f32) -> vec4f {
    var walk = walk_along(own.streak, jitter);
    var sum = with_tap(Sum(), own, max(2.0 * walk.start, 1e-4));
    if !is_over(walk) {
        // Lavapipe runs the body of a `while` or `break if` loop once more than it needs to, but not this one's.
        loop {
            let step = take_step(&walk);
            sum = with_own(sum, place, own, step.early, step.share);
            sum = with_own(sum, place, own, step.late, step.share);
            if is_over(walk) {
                break;
            }
        }
    }
    return sum.light / sum.weight;
}

// Takes whatever in front of the pixel moves more like `path` than like `rival`.
fn with_passing(sum: Sum, place: vec2f, own: Tap, path: vec2f, rival: vec2f, moment: f32, share: f32) -> Sum {
    let tap = tap_at(place - moment * path);
    let square = max(dot(tap.streak, tap.streak), 1e-6);
    // Something slower than the path lingers for longer.
    let lingers = abs(dot(tap.streak, path)) / square;
    let arrives = abs(moment) * lingers <= 0.5 && tap.nearness >= own.nearness;
    let is_ours = all(rival == vec2f(0.0)) || dot(tap.streak - 0.5 * (path + rival), path - rival) > 0.0;
    return with_tap(sum, tap, share * lingers * f32(arrives && is_ours) * unlikeness(tap.streak, own.streak));
}

fn passing_layer(place: vec2f, own: Tap, path: vec2f, rival: vec2f, jitter: f32, under: vec4f) -> vec4f {
    var walk = walk_along(path, jitter);
    var sum = Sum();
    loop {
        let step = take_step(&walk);
        sum = with_passing(sum, place, own, path, rival, step.early, step.share);
        sum = with_passing(sum, place, own, path, rival, step.late, step.share);
        if is_over(walk) {
            break;
        }
    }
    return (sum.light + max(1.0 - sum.weight, 0.0) * under) / max(1.0, sum.weight);
}

// Whether a tile's mover is there, moves otherwise than the pixel does, and is not well behind it.
fn passes(streak: vec2f, nearness: f32, own: Tap) -> bool {
    return any(streak != vec2f(0.0)) && unlikeness(streak, own.streak) > 0.0 && nearness >= 0.9 * own.nearness;
}

// Lays the tile's two movers over `under`, the farther one first.
fn passing_layers(place: vec2f, own: Tap, jitter: f32, under: vec4f) -> vec4f {
    let movers = textureLoad(spread, vec2i(place / u.tile), 0);
    let nearness = bitcast<vec2f>(movers.yw);
    let fastest = unpack_streak(movers.x);
    let odd = unpack_streak(movers.z);
    let has_fastest = passes(fastest, nearness.x, own);
    let has_odd = passes(odd, nearness.y, own) && (!has_fastest || unlikeness(fastest, odd) > 0.5);

    let both = vec4f(fastest * f32(has_fastest), odd * f32(has_odd));
    var paths = select(both.zwxy, both, !has_odd || (has_fastest && nearness.x < nearness.y));
    var layers = i32(has_fastest) + i32(has_odd);
    var light = under;
    if layers > 0 {
        loop {
            light = passing_layer(place, own, paths.xy, paths.zw, jitter, light);
            paths = paths.zwxy;
            layers--;
            if layers == 0 {
                break;
            }
        }
    }
    return light;
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = pixel_at(position);
    let place = vec2f(pixel) + 0.5;
    let own = tap_at(place);
    // Interleaved gradient noise (Jimenez 2014).
    let jitter = fract(52.9829189 * fract(dot(place, vec2f(0.06711056, 0.00583715))));
    let blurred = passing_layers(place, own, jitter, own_layer(place, own, jitter));
    var light = weigh(light_of(own), sharpness(pixel), blurred);
    if !PREMULTIPLIED {
        light = unpremultiply(light, own.colour.rgb);
    }
    return convert(light, TO_TARGET);
}
