//! For true accumulation: one patch of the picture magnified, from a single draw and from the sum.

use bevy::camera::{RenderTarget, SubCameraView};
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy_slowshutter::{Photo, TrueCapture};

use crate::Step;
use crate::viewpoint::{MainCamera, lens};

const PATCH: UVec2 = uvec2(40, 26);
/// The patch's place, in units of the picture's width and height.
const AT: Vec2 = vec2(0.6, 0.17);

#[derive(Component)]
struct Loupes;

/// The camera that draws the patch once.
#[derive(Component)]
struct SingleDraw;

/// The image that shows the patch of the sum.
#[derive(Component)]
struct Summed;

pub fn plugin(app: &mut App) {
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

fn corner(picture: UVec2) -> Vec2 {
    (picture.as_vec2() * AT).floor()
}

fn place(
    main: Single<(&Camera, Has<TrueCapture>), With<MainCamera>>,
    mut once: Single<&mut Camera, (With<SingleDraw>, Without<MainCamera>)>,
    mut loupes: Single<&mut Visibility, With<Loupes>>,
) {
    let size = main.0.physical_viewport_size().filter(|_| main.1);
    once.is_active = size.is_some();
    once.sub_camera_view = size.map(|full_size| SubCameraView { full_size, offset: corner(full_size), size: PATCH });
    loupes.set_if_neq(if size.is_some() { Visibility::Visible } else { Visibility::Hidden });
}

fn magnify(
    photo: On<Photo>,
    mut loupe: Single<&mut ImageNode, With<Summed>>,
    mut images: ResMut<Assets<Image>>,
) -> Result {
    let corner = corner(photo.image.size());
    loupe.rect = Some(Rect::from_corners(corner, corner + PATCH.as_vec2()));
    Ok(images.insert(&loupe.image, Image { sampler: ImageSampler::nearest(), ..photo.image.clone() })?)
}
