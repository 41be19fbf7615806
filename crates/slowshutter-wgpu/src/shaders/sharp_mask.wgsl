fn mask_at(texel: vec2f) -> f32 {
    let within = clamp(texel, vec2f(0.0), u.mask_size - 1.0);
    let code = convert(textureLoad(mask, vec2i(within) + mask_corner(), 0), FROM_MASK);
    // The sRGB curve there and back leaves white a hair under 1, which a short time step would magnify into a trail.
    let exact = select(code.r, round(code.r * 255.0) / 255.0, FROM_MASK == ENCODE);
    return select(0.0, saturate(exact), is_finite(code).r);
}

// Scaled by hand: a sampler would blend an sRGB mask's light, not its codes, and with weights of only 8 bits.
fn sharpness(pixel: vec2i) -> f32 {
    if !MASK_IS_SCALED {
        return mask_at(vec2f(pixel));
    }
    let place = (vec2f(pixel) + 0.5) * u.mask_size / u.area_size - 0.5;
    let corner = floor(place);
    let left = vec2f(mask_at(corner), mask_at(corner + vec2f(0.0, 1.0)));
    let right = vec2f(mask_at(corner + vec2f(1.0, 0.0)), mask_at(corner + 1.0));
    let rows = left + (right - left) * (place.x - corner.x);
    return rows.x + (rows.y - rows.x) * (place.y - corner.y);
}
