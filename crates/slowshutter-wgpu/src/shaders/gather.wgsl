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
    return Tap(colour, unpack2x16float(texel.z), bitcast<f32>(texel.w));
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

// The moment, from -0.5 to 0.5, by which this share of the light has arrived.
fn moment_at(share: f32) -> f32 {
    if IS_BOX {
        return share - 0.5;
    }
    let place = min(share, 0.9999) * f32(CURVE_PIECES);
    let piece = u.curve[i32(place)];
    return mix(piece.x, piece.y, fract(place)) - 0.5;
}

// Equal steps through the exposure's light. A short streak gets one for each pixel that it crosses, which is exact. A
// long one gets longer steps, and jitter within them turns banding into grain.
struct Walk {
    step: f32,
    // Where the next step starts. The middle one is centred on the pixel, so the first and last are cut short.
    start: f32,
    // Where a tap lies within its step.
    phase: f32,
}

fn walk_along(streak: vec2f, jitter: f32) -> Walk {
    // A curve hurries through some of the pixels.
    let pixels = max(max(abs(streak.x), abs(streak.y)) * select(2.0, 1.0, IS_BOX), 1.0);
    let stride = max(pixels / f32(MOST_TAPS), 1.0);
    let step = stride / pixels;
    let start = 0.5 - (ceil(0.5 / step - 0.501) + 0.5) * step;
    return Walk(step, start, 0.5 + (jitter - 0.5) * saturate(2.0 - 2.0 / stride));
}

// The next tap's moment, and its share of the light.
fn take_step(walk: ptr<function, Walk>) -> vec2f {
    let begin = max(walk.start, 0.0);
    walk.start += walk.step;
    let share = min(walk.start, 1.0) - begin;
    return vec2f(moment_at(begin + walk.phase * share), share);
}

// Where the surface has run out, what lies behind it stands in for what it uncovers. Where something in front hides it,
// the rest of it stands in, so a sharp thing in front gets no halo.
fn own_layer(place: vec2f, own: Tap, jitter: f32) -> vec4f {
    var walk = walk_along(own.streak, jitter);
    var total = 1e-4;
    var sum = total * light_of(own);
    // Lavapipe runs the body of a `for` or `break if` loop once more than it needs to, but not this one's.
    loop {
        let step = take_step(&walk);
        let tap = tap_at(place - step.x * own.streak);
        let weight = step.y * (1.0 - unlikeness(tap.streak, own.streak) * f32(tap.nearness > own.nearness));
        sum += weight * light_of(tap);
        total += weight;
        if walk.start > 0.998 {
            break;
        }
    }
    return sum / total;
}

// Lays over `under` whatever in front of the pixel moves more like `path` than like `rival`.
fn passing_layer(place: vec2f, own: Tap, path: vec2f, rival: vec2f, jitter: f32, under: vec4f) -> vec4f {
    var walk = walk_along(path, jitter);
    var sum = vec4f(0.0);
    var cover = 0.0;
    loop {
        let step = take_step(&walk);
        let offset = step.x * path;
        let tap = tap_at(place - offset);
        let square = max(dot(tap.streak, tap.streak), 1e-6);
        let arrives = abs(dot(offset, tap.streak)) <= 0.5 * square && tap.nearness >= own.nearness;
        let is_ours = all(rival == vec2f(0.0)) || dot(tap.streak - 0.5 * (path + rival), path - rival) > 0.0;
        // Something slower than the path lingers for longer.
        let lingers = abs(dot(tap.streak, path)) / square;
        let weight = step.y * lingers * f32(arrives && is_ours) * unlikeness(tap.streak, own.streak);
        sum += weight * light_of(tap);
        cover += weight;
        if walk.start > 0.998 {
            break;
        }
    }
    return (sum + max(1.0 - cover, 0.0) * under) / max(1.0, cover);
}

// A tile's mover, or none if it moves as the pixel does or is well behind it.
fn passer(mover: vec2u, own: Tap) -> vec2u {
    let passes = unlikeness(unpack2x16float(mover.x), own.streak) > 0.0 && bitcast<f32>(mover.y) >= 0.9 * own.nearness;
    return select(vec2u(0), mover, passes);
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = pixel_at(position);
    let place = vec2f(pixel) + 0.5;
    let own = tap_at(place);
    // Interleaved gradient noise (Jimenez 2014).
    let jitter = fract(52.9829189 * fract(dot(place, vec2f(0.06711056, 0.00583715))));
    var light = own_layer(place, own, jitter);

    let movers = textureLoad(spread, vec2i(place / u.tile), 0);
    let fastest = passer(movers.xy, own);
    let is_another = unlikeness(unpack2x16float(fastest.x), unpack2x16float(movers.z)) > 0.5 || fastest.x == 0u;
    let odd = select(vec2u(0), passer(movers.zw, own), is_another);
    // The farther one goes first. Positive floats are in the order of their bits.
    let fastest_is_first = odd.x == 0u || (fastest.x != 0u && fastest.y < odd.y);
    var paths = select(vec2u(odd.x, fastest.x), vec2u(fastest.x, odd.x), fastest_is_first);
    var layers = 1 + i32(paths.y != 0u);
    if paths.x != 0u {
        loop {
            light = passing_layer(place, own, unpack2x16float(paths.x), unpack2x16float(paths.y), jitter, light);
            paths = paths.yx;
            layers--;
            if layers == 0 {
                break;
            }
        }
    }

    light = weigh(light_of(own), sharpness(pixel), light);
    if !PREMULTIPLIED {
        light = unpremultiply(light, own.colour.rgb);
    }
    return convert(light, TO_TARGET);
}
