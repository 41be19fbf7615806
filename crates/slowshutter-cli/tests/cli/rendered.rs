//! Rendered frames with velocity passes.

use exr::prelude::*;

use crate::bench::*;

const SIZE: (usize, usize) = (64, 16);
type Part = Layer<AnyChannels<FlatSamples>>;

/// A part with a bar in columns 28 to 35. Each group of channels has one value on the bar and one beside it.
fn part(name: &str, compression: Compression, groups: &[(&str, &str, f32, f32)]) -> Part {
    let channels = groups.iter().flat_map(|&(pass, letters, bar, wall)| {
        let values = (0..SIZE.0 * SIZE.1).map(move |n| if (28..36).contains(&(n % SIZE.0)) { bar } else { wall });
        letters.chars().map(move |letter| {
            let samples = match pass.contains("Combined") {
                true => FlatSamples::F16(values.clone().map(f16::from_f32).collect()),
                false => FlatSamples::F32(values.clone().collect()),
            };
            AnyChannel::new(&*format!("{pass}{letter}"), samples)
        })
    });
    let attributes = LayerAttributes {
        owner: Some("us".into()),
        layer_name: Text::new_or_none(name).filter(|_| !name.is_empty()),
        ..Default::default()
    };
    Layer::new(
        SIZE,
        attributes,
        Encoding { compression, ..Encoding::UNCOMPRESSED },
        AnyChannels::sort(channels.collect()),
    )
}

/// As Blender has it: a bar of light 8 that goes 16 pixels to the right in each frame.
const BLENDER: &[(&str, &str, f32, f32)] = &[
    ("A.Combined.", "RGB", 8.0, 0.0),
    ("A.Combined.", "A", 1.0, 0.0),
    ("A.Vector.", "XZ", -16.0, 0.0),
    ("A.Vector.", "YW", 0.0, 0.0),
    ("A.Depth.", "Z", 2.0, 1e10),
];

fn save(bench: &Bench, name: &str, display: IntegerBounds, parts: Vec<Part>) {
    Image::from_layers(ImageAttributes::new(display), parts).write().to_file(bench.path(name)).unwrap();
}

fn with(frames: &[&str], groups: &[(&str, &str, f32, f32)]) -> Bench {
    let bench = Bench::new();
    for name in frames {
        save(&bench, name, IntegerBounds::from_dimensions(SIZE), vec![part("", Compression::ZIP16, groups)]);
    }
    bench
}

fn open(bench: &Bench, name: &str) -> Vec<Part> {
    read_all_flat_layers_from_file(bench.path(name)).unwrap().layer_data.into_vec()
}

/// The middle row of a channel.
fn row(bench: &Bench, file: &str, name: &str) -> Vec<f64> {
    let parts = open(bench, file);
    let mut channels = parts.iter().flat_map(|part| part.channel_data.list.iter().map(move |own| (part.size.0, own)));
    let (width, channel) = channels.find(|(_, channel)| channel.name == *name).unwrap();
    channel.sample_data.values_as_f32().skip(8 * width).take(width).map(f64::from).collect()
}

/// The bar's light, spread evenly over `length` pixels around `shift`.
fn streak(light: f64, shift: f64, length: f64) -> Vec<f64> {
    let cover = |x: f64| ((x + length / 2.0).min(36.0) - (x - length / 2.0).max(28.0)).max(0.0) / length;
    (0..SIZE.0).map(|x| light * cover(x as f64 + 0.5 - shift)).collect()
}

#[test]
fn each_view_layer_moves_by_its_own_vectors_and_data_is_kept() {
    for compression in [Compression::ZIP16, Compression::PIZ, Compression::DWAA(None)] {
        let (bench, data) =
            (Bench::new(), [("A.CryptoObject00.", "rgba", 1.2345e-20, 7e30), ("A.Normal.", "RGB", 0.3, -1.0)]);
        let light = [("A.DiffDir.", "RGB", 16.0, 0.0), ("A.DiffCol.", "RGB", 0.5, 0.0)];
        let other = [("B.Combined.", "RGB", 1.0, 0.0), ("B.Vector.", "XZ", 8.0, 0.0), ("B.Vector.", "YW", 0.0, 0.0)];
        let parts = vec![part("a", compression, &[BLENDER, &data, &light].concat()), part("b", compression, &other)];
        save(&bench, "in.exr", IntegerBounds::from_dimensions(SIZE), parts);
        bench.run("blur in.exr -o out.exr --shutter 360 --quality high");
        let out = |name| row(&bench, "out.exr", name);
        assert_near(&out("A.Combined.G"), &streak(8.0, 0.0, 16.0), 0.3);
        assert_near(&out("A.Combined.A"), &streak(1.0, 0.0, 16.0), 0.04);
        assert_near(&out("B.Combined.R"), &streak(1.0, 0.0, 8.0), 0.07);
        let product: Vec<_> = out("A.DiffDir.R").iter().zip(out("A.DiffCol.R")).map(|(a, b)| a * b).collect();
        assert_near(&product, &out("A.Combined.R"), 0.1);
        for name in ["A.CryptoObject00.r", "A.Normal.R", "A.Vector.X", "A.Depth.Z"] {
            assert_eq!(out(name), row(&bench, "in.exr", name), "{name}");
        }
        assert_eq!(open(&bench, "out.exr")[1].attributes, open(&bench, "in.exr")[1].attributes);
    }
}

#[test]
fn sequences_take_shutter_rate_range_and_any_output() {
    let bench = with(&["render.0007.exr", "render.0008.exr"], BLENDER);
    assert_eq!(bench.run("blur render.%04d.exr -o blurred.%04d.exr"), "");
    assert_near(&row(&bench, "blurred.0008.exr", "A.Combined.R"), &streak(8.0, 0.0, 8.0), 0.7);
    bench.run("blur render.%04d.exr -o part.%04d.exr --start 1/24s");
    assert_eq!(
        (bench.names("part"), bench.read("part.0008.exr")),
        (vec!["part.0008.exr".into()], bench.read("blurred.0008.exr"))
    );
    bench.run("blur render.%04d.exr -o slow%d.exr --speed 0.5 --shutter 0");
    assert_near(&row(&bench, "slow8.exr", "A.Combined.R"), &streak(8.0, 4.0, 1.0), 0.0);
    bench.run("blur render.%04d.exr -o half.exr --fps 12 --shutter 360");
    assert_near(&row(&bench, "half.exr", "A.Combined.R"), &streak(8.0, 0.0, 16.0), 0.5);
    bench.run("blur render.0007.exr -o long.exr --shutter 720");
    assert_near(&row(&bench, "long.exr", "A.Combined.R"), &streak(8.0, 0.0, 32.0), 0.3);
    bench.run("blur render.%04d.exr -o preview.mp4 --shutter 270 --sharp radial");
    assert_eq!(bench.times("preview.mp4").len(), 2);
    bench.run("blur render.0007.exr -o out.png");
    assert!((100..140).contains(&image::open(bench.path("out.png")).unwrap().into_rgba8()[(27, 8)].0[3]));
    bench.run("blur render.%04d.exr -o hero%d.exr --sharp subject:0.5,0.5");
    assert_near(&row(&bench, "hero8.exr", "A.Combined.R")[27..37], &streak(8.0, 0.0, 1.0)[27..37], 0.01);
    image::GrayImage::from_pixel(4, 4, [255].into()).save(bench.path("mask.png")).unwrap();
    bench.run("blur render.0007.exr -o sharp.exr --sharp mask.png");
    assert_eq!(row(&bench, "sharp.exr", "A.Combined.R"), streak(8.0, 0.0, 1.0));
}

#[test]
fn other_renderers_name_their_channels_or_files() {
    let groups = [("", "RGB", 1.0, 0.0), ("mv.", "R", 0.25, 0.0), ("mv.", "GB", 0.0, 0.0), ("", "Z", 1.0, 5.0)];
    let bench = with(&["shot.0001.exr", "mv.0001.exr"], &groups);
    bench.refuses("blur shot.%04d.exr -o out.exr", 1, &["no Vector pass", "mv.{B,G,R}", "--vectors"]);
    bench.refuses("blur shot.%04d.exr -o out.exr --vectors mv.U,mv.V", 1, &["channel mv.U", "mv.{B,G,R}"]);
    bench.refuses("blur shot.%04d.exr -o mv.0001.exr --vectors mv.%04d.exr --overwrite", 1, &["it is the input"]);
    bench.run("blur shot.%04d.exr -o out.%04d.exr --vectors mv.R,mv.G --depth Z --vector-scale 64,16 --vector-y down");
    assert_near(&row(&bench, "out.0001.exr", "R"), &streak(1.0, 0.0, 8.0), 0.1);
    bench.run("blur shot.%04d.exr -o shot.%04d.png --shutter 0");
    bench.run("blur shot.%04d.png -o out.%04d.png --vectors mv.%04d.exr:mv --vector-scale 64");
    assert!((165..190).contains(&bench.pixels("out.0001.png", "rgb24")[3 * 27]));
}

#[test]
fn passes_that_are_left_out_are_mentioned() {
    let bench = with(&["a.exr"], &[("Combined.", "RGB", 1.0, 0.0), ("Depth.", "Z", 1.0, 9.0)]);
    assert!(bench.run("blur a.exr -o b.exr --motion none").contains("only the picture"));
}

#[test]
fn an_empty_pass_says_what_to_switch() {
    let bench = with(&["in.exr"], &[BLENDER[0], ("A.Vector.", "XYZW", 0.0, 0.0), BLENDER[4]]);
    assert!(bench.run("blur in.exr -o out.exr").contains("Motion Blur off"));
    bench.write("cut.exr", &bench.read("in.exr")[..bench.read("in.exr").len() - 20]);
    bench.refuses("blur cut.exr -o other.exr", 1, &["cut.exr"]);
}

#[test]
fn a_window_that_was_cropped_to_an_object_grows_and_a_region_does_not() {
    for (wall, grows) in [(0.0, true), (1.0, false)] {
        let (bench, mut groups) = (Bench::new(), BLENDER.to_vec());
        groups[1].3 = wall;
        let display = IntegerBounds::new((-30, -2), (130, 20));
        save(&bench, "in.exr", display, vec![part("", Compression::RLE, &groups)]);
        bench.run("blur in.exr -o out.exr --shutter 1800 --sharp radial:0,0,0.1");
        let part = &open(&bench, "out.exr")[0];
        assert_eq!((part.attributes.layer_position.0 < -8, part.size.0 > 80, part.size.1), (grows, grows, 16));
        assert!(!grows || (row(&bench, "out.exr", "A.Combined.R").iter().sum::<f64>() - 64.0).abs() < 1.0);
    }
}

#[test]
fn a_cropped_picture_shows_nothing_of_an_earlier_one() {
    let bench = Bench::new();
    let white = || part("", Compression::ZIP16, &[("", "RGB", 1.0, 1.0)]);
    for number in 1..=40 {
        let mut own = white();
        own.attributes.layer_position = if number > 30 { Vec2(32, 8) } else { Vec2(0, 0) };
        save(&bench, &format!("{number}.exr"), IntegerBounds::from_dimensions(SIZE), vec![own]);
    }
    bench.run("blur %d.exr -o out%d.png --shutter 0 --threads 1");
    let last = image::open(bench.path("out40.png")).unwrap().into_luma8();
    assert!(last.enumerate_pixels().all(|(x, y, code)| code.0 == [if x >= 32 && y >= 8 { 255 } else { 0 }]));
}
