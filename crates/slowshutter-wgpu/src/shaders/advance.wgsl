// One frame enters the history. The history holds the result itself, as the bits of 32-bit floats.

fn keep_at(pixel: vec2i) -> f32 {
    if !HAS_SHARP_ZONE {
        return u.keep;
    }
    // `Decay::keep`. Outside the zone it comes from the model, in double precision.
    let base = 1.0 - sharpness(pixel);
    return select(0.0, select(u.keep, pow(base, u.steps), base < u.amount), base > 0.0);
}

fn blend(past: vec4f, keep: f32, frame: vec4f) -> vec4f {
    if LIGHTEN {
        return max(frame, min(past, keep * past));
    }
    if !FADE {
        return weigh(past, keep, frame);
    }
    // At least one step of an f32 toward the frame, so that rounding cannot stall a slow fade.
    let left = keep * (past - frame);
    let least = abs(frame) * 1.1920929e-7 + 1e-24;
    return select(past, frame + (left - clamp(left, -least, least)), keep < 1.0);
}

fn advance(pixel: vec2i) -> vec4f {
    let frame = source_at(pixel);
    if IS_FIRST {
        return frame;
    }
    let past = bitcast<vec4f>(textureLoad(history, pixel, 0));
    let keep = keep_at(pixel);

    var next = blend(past, keep, frame);
    if !BLEND_ALPHA {
        next.a = frame.a;
    } else if !PREMULTIPLIED {
        next = unpremultiply(blend(premultiply(past), keep, premultiply(frame)), frame.rgb);
    }
    if MAY_BE_NON_FINITE {
        let usable = is_finite(frame);
        next = select(past, select(frame, next, is_finite(past) & is_finite(next)), usable);
        if BLEND_ALPHA && !PREMULTIPLIED && !usable.a {
            next = past;
        }
    }
    return next;
}
