// Dusk in a few lines, which a software renderer draws many times as fast as Bevy's PBR.
// A vertex's colour is its paint, and its alpha says how much it glows.

#import bevy_pbr::{forward_io::VertexOutput, mesh_view_bindings::view}

// `city::LAMP_SPACING`, and where the lamps hang.
const LAMP_SPACING = 16.0;
const LAMP = vec2f(5.6, 7.2);

fn sky(towards: vec3f) -> vec3f {
    let up = max(towards.y, 0.0);
    let west = 0.5 + 0.5 * towards.x;
    let low = 1.0 / (1.0 + 60.0 * up * up + 2.0 * up);
    let middle = 1.0 / (1.0 + 14.0 * up * up);
    let sunset = west * west * west * west;
    return vec3f(0.015, 0.03, 0.12) + middle * mix(vec3f(0.03, 0.04, 0.12), vec3f(0.26, 0.09, 0.2), west * west)
        + low * sunset * vec3f(1.2, 0.42, 0.02);
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4f {
    let place = in.world_position.xyz;
    let ray = place - view.world_position;
    let far = length(ray);
    let clear = 1.0 / (1.0 + far * far * far * 6e-7);
#ifdef BLEND_PREMULTIPLIED_ALPHA
    return vec4f(in.color.rgb * in.color.a * in.color.a * clear, 0.0);
#else
    let normal = normalize(in.world_normal);
    let nearest = vec3f(round(place.x / LAMP_SPACING) * LAMP_SPACING, LAMP.x, sign(place.z) * LAMP.y);
    let to_lamp = nearest - place;
    let squared = dot(to_lamp, to_lamp) + 2.0;
    let pool = 1.0 - smoothstep(2.0, LAMP_SPACING / 2.0, abs(to_lamp.x));
    let lamp = max(dot(normal, to_lamp), 0.0) * pool * 330.0 / (squared * squared) * smoothstep(0.0, 3.0, abs(place.z));
    let light = vec3f(0.26, 0.3, 0.55) * (0.75 + 0.35 * normal.y + 0.12 * normal.z)
        + vec3f(0.9, 0.42, 0.2) * max(normal.x, 0.0) + vec3f(1.0, 0.62, 0.28) * lamp;
    return vec4f(mix(sky(ray / far), in.color.rgb * mix(light, vec3f(1.0), in.color.a), clear), 1.0);
#endif
}
