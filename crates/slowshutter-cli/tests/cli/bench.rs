//! A folder to work in, and the programs that make and measure its files.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

pub const SLOWSHUTTER: &str = env!("CARGO_BIN_EXE_slowshutter");
/// A second of moving colour at 30 fps.
pub const PATTERN: &str = "-f lavfi -i testsrc2=s=96x64:r=30:d=1";
/// Three seconds of black with a white flash and a beep from 2 s to 2.2 s.
pub const FLASH_AND_BEEP: &str = "-f lavfi -i color=black:s=64x64:r=30:d=3,drawbox=c=white:t=fill:enable='between(t,2,2.2)' \
    -f lavfi -i aevalsrc='sin(2000*PI*t)*between(t,2,2.2)':d=3:s=48000";

pub struct Bench(tempfile::TempDir);

impl Bench {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A bench on which FFmpeg has been run with these words.
    pub fn with(words: &str) -> Self {
        let bench = Self::new();
        bench.ffmpeg(words);
        bench
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Every entry's name and bytes.
    pub fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = self.0.path().read_dir().unwrap().map(|entry| entry.unwrap());
        entries
            .map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap_or_default()))
            .collect()
    }

    pub fn names(&self, prefix: &str) -> Vec<String> {
        self.contents().into_keys().filter(|name| name.starts_with(prefix)).collect()
    }

    pub fn command(&self, program: &str, words: &str) -> Command {
        let mut command = Command::new(program);
        command.args(words.split_whitespace()).current_dir(self.0.path());
        command
    }

    #[track_caller]
    fn succeed(&self, program: &str, words: &str) -> Output {
        let output = self.command(program, words).output().unwrap_or_else(|why| panic!("cannot run {program}: {why}"));
        assert!(output.status.success(), "{program} {words}\n{}", String::from_utf8_lossy(&output.stderr));
        output
    }

    #[track_caller]
    pub fn ffmpeg(&self, words: &str) -> Vec<u8> {
        self.succeed("ffmpeg", &format!("-v error -y -nostdin {words}")).stdout
    }

    /// Runs slowshutter, and returns what it said.
    #[track_caller]
    pub fn run(&self, words: &str) -> String {
        String::from_utf8(self.succeed(SLOWSHUTTER, words).stderr).unwrap()
    }

    /// Runs slowshutter, and returns what it printed.
    #[track_caller]
    pub fn print(&self, words: &str) -> String {
        String::from_utf8(self.succeed(SLOWSHUTTER, words).stdout).unwrap()
    }

    /// Runs slowshutter, which must end with `status` and say all these `words`.
    #[track_caller]
    pub fn fails(&self, words: &str, status: i32, says: &[&str]) {
        let output = self.command(SLOWSHUTTER, words).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && says.iter().all(|word| said.contains(word)),
            "{words}: {}\n{said}",
            output.status
        );
    }

    /// The same, and it must leave the folder as it was.
    #[track_caller]
    pub fn refuses(&self, words: &str, status: i32, says: &[&str]) {
        let before = self.contents();
        self.fails(words, status, says);
        assert!(self.contents() == before, "{words} changed the folder: {:?}", self.names(""));
    }

    #[track_caller]
    pub fn probe(&self, words: &str) -> Value {
        serde_json::from_slice(&self.succeed("ffprobe", &format!("-v error -of json {words}")).stdout).unwrap()
    }

    /// Some fields of each stream of a kind (`v`, `a` or `s`), with commas between fields and spaces between streams.
    #[track_caller]
    pub fn streams(&self, file: &str, kind: &str, fields: &str) -> String {
        let found = self.probe(&format!("-select_streams {kind} -show_streams {file}"));
        let field = |stream: &Value, name: &str| {
            stream.pointer(&format!("/{name}")).unwrap_or(&Value::Null).to_string().replace('"', "")
        };
        let row = |stream: &Value| fields.split(',').map(|name| field(stream, name)).collect::<Vec<_>>().join(",");
        found["streams"].as_array().unwrap().iter().map(row).collect::<Vec<_>>().join(" ")
    }

    pub fn duration(&self, file: &str) -> f64 {
        number(&self.probe(&format!("-show_format {file}"))["format"]["duration"])
    }

    /// When each decoded frame is shown.
    pub fn times(&self, file: &str) -> Vec<f64> {
        let found = self.probe(&format!("-select_streams v:0 -show_entries frame=best_effort_timestamp_time {file}"));
        found["frames"].as_array().unwrap().iter().map(|frame| number(&frame["best_effort_timestamp_time"])).collect()
    }

    /// Every frame, as a player shows it, in this pixel format.
    #[track_caller]
    pub fn pixels(&self, file: &str, format: &str) -> Vec<u8> {
        self.ffmpeg(&format!("-i {file} -map 0:v:0 -fps_mode passthrough -sws_flags +accurate_rnd+full_chroma_int -pix_fmt {format} -f rawvideo -"))
    }

    /// The mean luma code of each frame.
    pub fn levels(&self, file: &str) -> Vec<u8> {
        let raw = self.ffmpeg(&format!(
            "-i {file} -map 0:v:0 -fps_mode passthrough -vf scale=2:2:flags=area -pix_fmt yuv444p -f rawvideo -"
        ));
        raw.chunks(12).map(|frame| frame[0]).collect()
    }

    pub fn sound(&self, file: &str) -> Vec<f32> {
        let raw = self.ffmpeg(&format!("-i {file} -map 0:a:0 -ar 48000 -ac 1 -f f32le -"));
        raw.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect()
    }

    /// When the last flash starts, and when the last beep does.
    pub fn flash_and_beep(&self, file: &str) -> (f64, f64) {
        let flash = self.levels(file).windows(2).rposition(|pair| pair[0] < 128 && pair[1] >= 128).unwrap() + 1;
        let loud: Vec<_> = self
            .sound(file)
            .chunks(48)
            .map(|millisecond| millisecond.iter().any(|sample| sample.abs() > 0.3))
            .collect();
        let beep = loud.windows(20).rposition(|run| run[19] && !run[..19].contains(&true)).unwrap() + 19;
        let first = &self.probe(&format!("-select_streams a:0 -show_entries frame=best_effort_timestamp_time {file}"))
            ["frames"][0];
        (self.times(file)[flash], number(&first["best_effort_timestamp_time"]) + beep as f64 / 1000.0)
    }

    #[track_caller]
    pub fn assert_in_sync(&self, file: &str) {
        let (flash, beep) = self.flash_and_beep(file);
        assert!((flash - beep).abs() < 1.0 / 30.0, "{file}: the flash is at {flash} s and the beep at {beep} s");
    }
}

pub fn number(value: &Value) -> f64 {
    value.as_str().unwrap().parse().unwrap()
}

#[track_caller]
pub fn mean_difference(a: &[u8], b: &[u8]) -> f64 {
    assert!(a.len() == b.len() && !a.is_empty(), "{} bytes against {}", a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

#[track_caller]
pub fn assert_near(actual: &[f64], expected: &[f64], tolerance: f64) {
    let near = actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "{actual:?} is not {expected:?}");
}
