//! For true accumulation: one patch of the picture magnified, from a single draw and from the sum.

use bevy::camera::{RenderTarget, SubCameraView};
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy_slowshutter::{Photo, TrueCapture};

use crate::hero::Hero;
use crate::viewpoint::{MainCamera, lens};
use crate::{Step, city};

const PATCH: UVec2 = uvec2(40, 26);

#[derive(Component)]
struct Loupes;

/// The camera that draws the patch once.
#[derive(Component)]
struct SingleDraw;

/// The image that shows the patch of the sum.
#[derive(Component)]
struct Summed;

pub fn plugin(app: &mut App) {
    app.init_resource::<Corner>();
    app.add_systems(PostStartup, spawn).add_systems(Update, place.in_set(Step::Follow)).add_observer(magnify);
}

fn spawn(mut commands: Commands, mut images: ResMut<Assets<Image>>, main: Single<Entity, With<MainCamera>>) {
    let blank = Image::new_target_texture(PATCH.x, PATCH.y, wgpu::TextureFormat::Rgba8UnormSrgb, None);
    let [once, summed] = [0, 1].map(|_| images.add(Image { sampler: ImageSampler::nearest(), ..blank.clone() }));
    let camera = Camera { order: -1, is_active: false, ..default() };
    commands.spawn((SingleDraw, lens(), camera, Msaa::Off, RenderTarget::Image(once.clone().into()), ChildOf(*main)));

    let loupe = |image, caption| {
        let node = Node { width: vw(17), height: vw(17.0 * PATCH.y as f32 / PATCH.x as f32), ..default() };
        let caption =
            (Text::new(caption), TextFont::from_font_size(13.0), BackgroundColor(Color::BLACK.with_alpha(0.7)));
        let caption = (caption, Node { align_self: AlignSelf::End, ..default() });
        (node, ImageNode::new(image), Outline::new(px(1), px(0), Color::WHITE), children![caption])
    };
    let row =
        Node { position_type: PositionType::Absolute, right: px(10), top: px(10), column_gap: px(8), ..default() };
    commands.spawn((Loupes, row, children![loupe(once, " one draw "), (Summed, loupe(summed, " accumulated "))]));
}

/// The patch's top left. It is on a road marking, for its slanted edges.
#[derive(Resource, Default)]
struct Corner(Vec2);

fn place(
    main: Single<(&Camera, &GlobalTransform, Has<TrueCapture>), With<MainCamera>>,
    hero: Res<Hero>,
    mut corner: ResMut<Corner>,
    mut once: Single<&mut Camera, (With<SingleDraw>, Without<MainCamera>)>,
    mut loupes: Single<&mut Visibility, With<Loupes>>,
) {
    let (camera, viewpoint, is_capturing) = *main;
    let size = camera.physical_viewport_size().filter(|_| is_capturing);
    if let (Some(size), Some(dash)) = (size, camera.world_to_ndc(viewpoint, city::dash_near(hero.stage - 1.0))) {
        let middle = (dash.xy() * vec2(0.5, -0.5) + 0.5) * size.as_vec2();
        corner.0 = (middle - PATCH.as_vec2() / 2.0).floor().clamp(Vec2::ZERO, size.saturating_sub(PATCH).as_vec2());
    }
    once.is_active = size.is_some();
    once.sub_camera_view = size.map(|full_size| SubCameraView { full_size, offset: corner.0, size: PATCH });
    loupes.set_if_neq(if size.is_some() { Visibility::Visible } else { Visibility::Hidden });
}

fn magnify(
    photo: On<Photo>,
    corner: Res<Corner>,
    mut loupe: Single<&mut ImageNode, With<Summed>>,
    mut images: ResMut<Assets<Image>>,
) -> Result {
    loupe.rect = Some(Rect::from_corners(corner.0, corner.0 + PATCH.as_vec2()));
    Ok(images.insert(&loupe.image, Image { sampler: ImageSampler::nearest(), ..photo.image.clone() })?)
}
