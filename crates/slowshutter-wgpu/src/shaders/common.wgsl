// The start of every shader. `Draw` declares the constants, textures and fields of `u` that a shader uses.

@group(0) @binding(0) var<uniform> u: Uniforms;

// One triangle that covers the target.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

// A fragment's pixel, counted from the viewport's top left.
fn pixel_at(position: vec4f) -> vec2i {
    return vec2i(position.xy) - area_corner();
}

const AS_IT_IS = 0;
const DECODE = 1;
const ENCODE = 2;

// The sRGB curve (IEC 61966-2-1), mirrored below 0 and continued above 1.
fn convert(colour: vec4f, conversion: i32) -> vec4f {
    let c = abs(colour.rgb);
    if conversion == DECODE {
        let light = select(pow((c + 0.055) / 1.055, vec3f(2.4)), c / 12.92, c <= vec3f(0.04045));
        return vec4f(sign(colour.rgb) * light, colour.a);
    }
    if conversion == ENCODE {
        let code = select(1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, c * 12.92, c <= vec3f(0.0031308));
        return vec4f(sign(colour.rgb) * code, colour.a);
    }
    return colour;
}

// By the bits: a shader compiler may assume that `x != x` never holds.
fn is_finite(values: vec4f) -> vec4<bool> {
    return (bitcast<vec4u>(values) & vec4u(0x7f800000u)) != vec4u(0x7f800000u);
}

// Exact at both ends, which `mix` need not be.
fn weigh(a: vec4f, share_of_a: f32, b: vec4f) -> vec4f {
    return share_of_a * a + (1.0 - share_of_a) * b;
}

fn premultiply(colour: vec4f) -> vec4f {
    return vec4f(colour.rgb * colour.a, colour.a);
}

// Where there is no alpha to divide by, the colour is `otherwise`.
fn unpremultiply(colour: vec4f, otherwise: vec3f) -> vec4f {
    return vec4f(select(otherwise, colour.rgb / colour.a, colour.a > 1e-30), colour.a);
}
