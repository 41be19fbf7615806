fn sharpness(pixel: vec2i) -> f32 {
    let r = distance((vec2f(pixel) + 0.5) / u.area_size, u.sharp_centre);
    let nearness = 1.01 - r / u.sharp_radius;
    return select(0.0, min(u.sharp_strength * pow(nearness, u.sharp_exponent), 1.0), nearness > 0.0);
}
