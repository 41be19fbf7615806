use glam::{DMat4, Mat4};

use crate::draw::Draw;
use crate::{Error, Role, View};

/// A 4x4 matrix, column by column, as `to_cols_array_2d` gives it.
pub type Matrix = [[f32; 4]; 4];

/// What a renderer knows of a frame's motion. It needs a velocity buffer, a camera, or both.
#[derive(Clone, Debug)]
pub struct Motion {
    /// The depth buffer, which may be multisampled. A view of a depth-stencil texture must be of the depth alone.
    pub depth: View,
    /// What its numbers mean.
    pub depth_kind: DepthKind,
    /// Without it, only the camera's motion blurs.
    pub velocity: Option<Velocity>,
    /// Without it, all motion counts as the objects'.
    pub camera: Option<CameraMotion>,
    /// Things that opt out of blur. The first [`Exempt::MAX`] count. They need the camera.
    pub exempt: Vec<Exempt>,
}

/// What a depth buffer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthKind {
    /// Clip depth, from 0 at the near plane to 1 at the far one.
    Standard,
    /// Clip depth, from 1 at the near plane to 0 at the far one.
    Reversed,
    /// The distance from the camera, in any unit. It cannot be used with a [`CameraMotion`].
    Distance,
}

/// A buffer whose first two channels say how far each pixel has moved since the previous frame.
#[derive(Clone, Debug)]
pub struct Velocity {
    /// The buffer, which may be multisampled.
    pub view: View,
    /// The unit of its numbers.
    pub unit: VelocityUnit,
    /// Whether y grows upward.
    pub y_is_up: bool,
    /// Whether it is previous minus current, and so points to where the pixel was.
    pub points_back: bool,
    /// Whether the camera's motion is in it, and not the objects' alone.
    pub includes_camera: bool,
}

/// The unit of a velocity buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VelocityUnit {
    /// The viewport is 1 wide and high.
    Uv,
    /// The viewport is 2 wide and high.
    Ndc,
    /// Pixels.
    Pixels,
}

/// The view-projection matrices of this frame and the one before, without jitter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraMotion {
    /// This frame's.
    pub clip_from_world: Matrix,
    /// The previous frame's.
    pub previous_clip_from_world: Matrix,
}

/// A box in the world. The surfaces within it stay sharp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exempt {
    /// Where the cube from −1 to 1 lies.
    pub world_from_box: Matrix,
    /// Whether the thing in it moves. If so, scenery that reaches into the box, such as the ground, still blurs.
    pub is_moving: bool,
}

impl Exempt {
    /// The most that count in one frame.
    pub const MAX: usize = 32;
}

impl Velocity {
    /// The commonest convention: current minus previous, in UV with y down, the camera's motion included.
    pub fn new(view: impl Into<View>) -> Self {
        Self { view: view.into(), unit: VelocityUnit::Uv, y_is_up: false, points_back: false, includes_camera: true }
    }

    fn to_pixels(&self) -> [f32; 2] {
        let [x, y] = self.view.size().map(|side| match self.unit {
            VelocityUnit::Uv => side as f32,
            VelocityUnit::Ndc => side as f32 / 2.0,
            VelocityUnit::Pixels => 1.0,
        });
        [x, if self.y_is_up { -y } else { y }].map(|scale| if self.points_back { -scale } else { scale })
    }
}

/// In double precision: far from the world's origin, a product of these matrices cancels most of its digits.
fn precise(matrix: &Matrix) -> DMat4 {
    Mat4::from_cols_array_2d(matrix).as_dmat4()
}

impl Motion {
    /// Depth alone so far: add a velocity buffer or a camera.
    pub fn new(depth: impl Into<View>, depth_kind: DepthKind) -> Self {
        Self { depth: depth.into(), depth_kind, velocity: None, camera: None, exempt: Vec::new() }
    }

    /// Adds a velocity buffer.
    pub fn with_velocity(self, velocity: Velocity) -> Self {
        Self { velocity: Some(velocity), ..self }
    }

    /// Adds the camera's matrices.
    pub fn with_camera(self, clip_from_world: Matrix, previous_clip_from_world: Matrix) -> Self {
        Self { camera: Some(CameraMotion { clip_from_world, previous_clip_from_world }), ..self }
    }

    pub(crate) fn check(&self, size: [u32; 2]) -> Result<(), Error> {
        self.depth.check_sized(Role::Depth, size)?;
        match (&self.velocity, self.camera) {
            (None, None) => Err(Error::Motion("there is neither a velocity buffer nor a camera")),
            (_, None) if !self.exempt.is_empty() => Err(Error::Motion("exempt boxes need the camera")),
            (_, Some(_)) if self.depth_kind == DepthKind::Distance => {
                Err(Error::Motion("the camera's matrices need clip depth, not distance"))
            }
            (Some(velocity), _) => velocity.view.check_sized(Role::Velocity, size),
            (None, Some(_)) => Ok(()),
        }
    }

    /// Declares all that `motion.wgsl` reads.
    pub(crate) fn declare<'a>(&'a self, draw: Draw<'a>) -> Draw<'a> {
        let world_from_clip = self.camera.map_or(DMat4::IDENTITY, |camera| precise(&camera.clip_from_world).inverse());
        let columns = |from_world: DMat4| (from_world * world_from_clip).as_mat4().to_cols_array_2d();
        let previous = self.camera.map_or(DMat4::IDENTITY, |camera| precise(&camera.previous_clip_from_world));

        let mut boxes = [[[0.0; 4]; 4]; Exempt::MAX];
        let mut moving = [[0.0; 4]; Exempt::MAX];
        for (n, exempt) in self.exempt.iter().take(Exempt::MAX).enumerate() {
            (boxes[n], moving[n][0]) = (columns(precise(&exempt.world_from_box).inverse()), exempt.is_moving.into());
        }

        // With no velocity buffer the shader still needs one by that name, though it does not read it.
        let velocity = self.velocity.as_ref().map_or(&self.depth, |velocity| &velocity.view);
        let samples = |view: &View| view.raw.texture().sample_count();
        draw.texture("depth", &self.depth)
            .texture("velocity", velocity)
            .constant("DEPTH_KIND", format!("{:?}", self.depth_kind).to_uppercase())
            .constant("DEPTH_SAMPLES", samples(&self.depth))
            .constant("VELOCITY_SAMPLES", samples(velocity))
            .constant("HAS_VELOCITY", self.velocity.is_some())
            .constant("INCLUDES_CAMERA", self.velocity.as_ref().is_some_and(|velocity| velocity.includes_camera))
            .constant("HAS_CAMERA", self.camera.is_some())
            .constant("HAS_EXEMPT", !self.exempt.is_empty())
            .uniform("to_pixels", self.velocity.as_ref().map_or([0.0; 2], Velocity::to_pixels))
            .uniforms("previous_from_clip", &columns(previous))
            .uniform("box_count", [self.exempt.len().min(Exempt::MAX) as f32])
            .uniforms("box_from_clip", boxes.as_flattened())
            .uniforms("box_is_moving", &moving)
            .code(include_str!("shaders/motion.wgsl"))
    }
}
