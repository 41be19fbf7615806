//! The one material, and meshes put together from coloured parts.

use bevy::asset::{RenderAssetUsages, uuid_handle};
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::shader::ShaderRef;

const SHADER: Handle<Shader> = uuid_handle!("3b0c9a1e-5d42-4c87-b6f3-91a7e2d4c508");
pub const SOLID: MeshMaterial3d<Paint> = MeshMaterial3d(uuid_handle!("a2e5f7c1-08b3-4d69-8c24-6f1b9d3e7a50"));
/// Light that is added to whatever is behind.
pub const GLOW: MeshMaterial3d<Paint> = MeshMaterial3d(uuid_handle!("c47d1e90-2fa6-4b35-9e81-05d8b6a3f21c"));

#[derive(Asset, AsBindGroup, TypePath, Clone)]
pub struct Paint {
    alpha_mode: AlphaMode,
}

impl Material for Paint {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        self.alpha_mode
    }
}

pub fn plugin(app: &mut App) {
    app.add_plugins(MaterialPlugin::<Paint>::default());
    app.add_systems(Startup, |mut shaders: ResMut<Assets<Shader>>, mut paints: ResMut<Assets<Paint>>| -> Result {
        shaders.insert(&SHADER, Shader::from_wgsl(include_str!("paint.wgsl"), "paint.wgsl"))?;
        paints.insert(SOLID.id(), Paint { alpha_mode: AlphaMode::Opaque })?;
        Ok(paints.insert(GLOW.id(), Paint { alpha_mode: AlphaMode::Add })?)
    });
}

/// A colour that needs light to be seen.
pub const fn matt(red: f32, green: f32, blue: f32) -> Vec4 {
    vec4(red, green, blue, 0.0)
}

/// A colour that gives light.
pub const fn lit(red: f32, green: f32, blue: f32) -> Vec4 {
    vec4(red, green, blue, 1.0)
}

/// A number from 0 to 1 that depends only on `seed`.
pub fn chance(seed: u32) -> f32 {
    let mixed = (0..3).fold(seed, |bits, _| (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d).wrapping_add(0x297a_2d39));
    (mixed >> 8) as f32 / (1 << 24) as f32
}

/// One of `choices`, by `seed`.
pub fn pick<T: Copy>(choices: &[T], seed: u32) -> T {
    choices[(chance(seed) * choices.len() as f32) as usize]
}

/// Many parts in one mesh, and so one draw.
#[derive(Default)]
pub struct Model {
    places: Vec<Vec3>,
    normals: Vec<Vec3>,
    colours: Vec<Vec4>,
    indices: Vec<u32>,
}

impl Model {
    fn add(&mut self, corners: impl IntoIterator<Item = (Vec3, Vec3, Vec4)>, indices: impl IntoIterator<Item = usize>) {
        let first = self.places.len();
        self.indices.extend(indices.into_iter().map(|index| (first + index) as u32));
        for (place, normal, colour) in corners {
            self.places.push(place);
            self.normals.push(normal);
            self.colours.push(colour);
        }
    }

    pub fn shape(&mut self, shape: impl Into<Mesh>, at: Vec3, colour: Vec4) -> &mut Self {
        let mesh = shape.into();
        let [places, normals] = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL]
            .map(|attribute| mesh.attribute(attribute).and_then(|values| values.as_float3()).unwrap_or_default());
        let corners =
            places.iter().zip(normals).map(|(&place, &normal)| (at + Vec3::from(place), normal.into(), colour));
        self.add(corners, mesh.indices().into_iter().flat_map(Indices::iter));
        self
    }

    pub fn block(&mut self, size: Vec3, at: Vec3, colour: Vec4) -> &mut Self {
        self.shape(Cuboid::from_size(size), at, colour)
    }

    /// A rectangle with these half sides. It faces along `across × up`.
    pub fn panel(&mut self, at: Vec3, across: Vec3, up: Vec3, colour: Vec4) -> &mut Self {
        let corners = [-across - up, across - up, across + up, up - across];
        self.add(corners.map(|corner| (at + corner, across.cross(up).normalize(), colour)), [0, 1, 2, 0, 2, 3]);
        self
    }

    /// An oval of light on the ground that fades to its rim, for [`GLOW`].
    pub fn pool(&mut self, at: Vec3, radii: Vec2, colour: Vec4) -> &mut Self {
        const SIDES: usize = 10;
        let rim = (0..SIDES).map(|side| Vec2::from_angle(side as f32 * std::f32::consts::TAU / SIDES as f32) * radii);
        let rim = rim.map(|rim| (at + vec3(rim.x, 0.0, -rim.y), Vec3::Y, colour.with_w(0.0)));
        self.add(rim.chain([(at, Vec3::Y, colour)]), (0..SIDES).flat_map(|side| [SIDES, side, (side + 1) % SIDES]));
        self
    }

    pub fn finish(&mut self, meshes: &mut Assets<Mesh>) -> Mesh3d {
        let Self { places, normals, colours, indices } = std::mem::take(self);
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, places)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colours)
            .with_inserted_indices(Indices::U32(indices));
        Mesh3d(meshes.add(mesh))
    }
}
