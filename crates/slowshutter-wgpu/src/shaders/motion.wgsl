// Reads the caller's depth and velocity, whatever their conventions.

const STANDARD = 0;
const REVERSED = 1;
const DISTANCE = 2;

// Grows toward the camera, and is 0 in the sky.
fn nearness_of(depth: f32) -> f32 {
    if DEPTH_KIND == DISTANCE {
        return select(0.0, 1.0 / depth, depth > 1e-30);
    }
    return select(depth, 1.0 - depth, DEPTH_KIND == STANDARD);
}

// How far a point that is fixed in the world has moved, in pixels.
fn camera_motion(clip: vec4f) -> vec2f {
    let m = u.previous_from_clip;
    let previous = mat4x4f(m[0], m[1], m[2], m[3]) * clip;
    let moved = (clip.xy - previous.xy / previous.w) * vec2f(0.5, -0.5) * u.area_size;
    return select(vec2f(0.0), moved, previous.w > 1e-6);
}

fn is_exempt(clip: vec4f, is_scenery: bool) -> bool {
    var is_within = false;
    for (var n = 0; n < i32(u.box_count); n++) {
        let columns = &u.box_from_clip;
        let m = mat4x4f(columns[4 * n], columns[4 * n + 1], columns[4 * n + 2], columns[4 * n + 3]);
        let place = m * clip;
        // A pixel's worth, since depth is sampled off the pixel's centre under MSAA or jitter.
        let slack = 2.0 * (abs(m[0].xyz) / u.area_size.x + abs(m[1].xyz) / u.area_size.y);
        let counts = !is_scenery || u.box_is_moving[n].x == 0.0;
        is_within |= counts && all(abs(place.xyz) <= 1.01 * place.w + slack);
    }
    return is_within;
}

struct Surface {
    // Where it goes while the shutter is open, in pixels.
    streak: vec2f,
    nearness: f32,
}

fn surface_at(pixel: vec2i) -> Surface {
    // An edge pixel goes with the nearer surface. Left behind, it would draw a sharp outline within the streak.
    var sample = 0;
    var raw = textureLoad(depth, pixel + depth_corner(), 0).r;
    for (var n = 1; n < DEPTH_SAMPLES; n++) {
        let other = textureLoad(depth, pixel + depth_corner(), n).r;
        let is_nearer = nearness_of(other) > nearness_of(raw);
        sample = select(sample, n, is_nearer);
        raw = select(raw, other, is_nearer);
    }
    let nearness = nearness_of(raw);
    let clip = vec4f(((vec2f(pixel) + 0.5) / u.area_size - 0.5) * vec2f(2.0, -2.0), raw, 1.0);

    var camera = vec2f(0.0);
    if HAS_CAMERA {
        camera = camera_motion(clip);
    }
    var object = vec2f(0.0);
    if HAS_VELOCITY {
        object = textureLoad(velocity, pixel + velocity_corner(), min(sample, VELOCITY_SAMPLES - 1)).xy * u.to_pixels;
        // Renderers write no vectors for the sky, or rough ones.
        object = select(object - f32(INCLUDES_CAMERA) * camera, vec2f(0.0), HAS_CAMERA && nearness == 0.0);
    }
    var streak = u.strengths.x * camera + u.strengths.y * object;
    if HAS_EXEMPT && is_exempt(clip, HAS_VELOCITY && length(object) < 0.05 + 0.01 * length(camera)) {
        streak = vec2f(0.0);
    }

    let all_of_it = vec4f(streak, nearness, 0.0);
    let usable = select(vec4f(0.0), clamp(all_of_it, vec4f(-1e15), vec4f(1e15)), is_finite(all_of_it));
    return Surface(usable.xy * min(u.max_length / max(length(usable.xy), 1e-6), 1.0), usable.z);
}
