"""The whole jobs that the command is timed on, each with its peers."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from .clips import FLOAT, H264, MASK, PASSES, PQ, RGBA, Clip, Clips, ffmpeg
from .peers import Peers, every, in_light
from .timing import Program

SMALL, ODD, LARGE = (640, 360), (1279, 719), (3840, 2160)
OUTPUTS = {H264: "out.mp4", RGBA: "%04d.png", FLOAT: "%04d.exr"}


@dataclass(frozen=True)
class Job:
    feature: str
    options: str
    clip: Clip
    # The command and its flags.
    words: Callable[[Clips], list[object]]
    peers: Callable[[Peers], list[Program]]
    # Decoding the input and encoding as many frames as the job makes, with no effect between.
    alone: Callable[[Peers], list[Program]]
    output: str


def plain(filters: str) -> Callable[[Peers], list[Program]]:
    return lambda peers: peers.ffmpeg("FFmpeg", filters)


def recoding(peers: Peers) -> list[Program]:
    """x264's time depends on the picture, so it gets the one that the job has just made."""
    result = peers.clips.output("result.y4m")
    ffmpeg("-i", peers.output, result)
    return peers.ffmpeg("FFmpeg", "[1]nullsink;[0]null", "-i", result)


def with_mask(peers: Peers, name: str, filters: str) -> list[Program]:
    mask = peers.clips.path(Clip(1, peers.clip.size, MASK))
    mix = f"split[a][b];[a]{filters}[c];[0]format=gbrpf32le[mask];[c][b][mask]maskedmerge"
    return peers.ffmpeg(name, "[1]" + in_light(peers.clip, mix), "-i", mask)


def flags(clips: Clips, clip: Clip, options: str) -> list[object]:
    mask = Clip(1, clip.size, MASK)
    words = [clips.path(mask) if word == "MASK" else word for word in options.split()]
    words += ["--transfer", "pq"] if clip.format == PQ else []
    return [*words]


def video(
    feature: str,
    command: str,
    options: str,
    clip: Clip,
    count: int,
    peers: Callable[[Peers], list[Program]],
) -> Job:
    """A job that makes one frame of each `count`, in the clip's own format."""
    x264 = " --crf 18 --encoder-option preset=veryfast" if clip.format == H264 else ""
    name, _, fixed = command.partition(" ")
    return Job(
        feature,
        options,
        clip,
        lambda clips: [name, *flags(clips, clip, f"{fixed} {options}{x264}")],
        peers,
        recoding if clip.format == H264 else plain(every(count)),
        OUTPUTS.get(clip.format, "-"),
    )


def trail(clip: Clip, options: str = "") -> Job:
    def peers(peers: Peers) -> list[Program]:
        name, lagfun = "FFmpeg lagfun", "lagfun=0.9"
        if "encoded" in options:
            return peers.python("OpenCV", "trail") + peers.ffmpeg(name, lagfun)
        if "lighten" in options:
            # Under a plain gamma, the brighter of two lights is the brighter code.
            return peers.ffmpeg(name, f"format=gbrp,{lagfun},format=yuv420p")
        if "--sharp" in options:
            return with_mask(peers, name, lagfun)
        return peers.ffmpeg(name, in_light(clip, lagfun))

    return video("trail", "trail", options, clip, 1, peers)


def blend(clip: Clip, count: int = 4, options: str = "") -> Job:
    def peers(peers: Peers) -> list[Program]:
        light = "encoded" if "encoded" in options else "linear"
        name, tmix = "FFmpeg tmix", f"tmix={count},{every(count)}"
        if "--sharp" in options:
            return with_mask(peers, name, tmix)
        filters = tmix if light == "encoded" else in_light(clip, tmix)
        frameblend = peers.python("FrameBlend", "frameblend", count, light)
        return frameblend + peers.ffmpeg(name, filters)

    command = f"blur --motion none --shutter 360 --speed {count}"
    return video(f"blend of {count}", command, options, clip, count, peers)


def flow(clip: Clip, count: int = 1, options: str = "") -> Job:
    def peers(peers: Peers) -> list[Program]:
        return peers.python("SVPflow", "svpflow", count)

    feature = "flow" if count == 1 else f"flow over {count}"
    command = f"blur --shutter 360 --speed {count}"
    return video(feature, command, options, clip, count, peers)


def velocity(frames: int, size: tuple[int, int], scale: float = 1) -> Job:
    """`scale` multiplies the motion."""
    clip, passes = Clip(frames, size, FLOAT), Clip(frames, size, PASSES)

    def words(clips: Clips) -> list[object]:
        file = clips.path(passes)
        vectors = ["--vectors", f"{file}:R,G", "--vector-scale", scale]
        return ["blur", "--shutter", 360, *vectors, "--depth", f"{file}:B"]

    def peers(peers: Peers) -> list[Program]:
        return peers.python("Blender", "vector-blur", peers.clips.path(passes))

    def alone(peers: Peers) -> list[Program]:
        read_both = "[0]nullsink;[1]null"
        return peers.ffmpeg("FFmpeg", read_both, "-i", peers.clips.path(passes))

    return Job("velocity", "", clip, words, peers, alone, OUTPUTS[FLOAT])


def still(clip: Clip, kind: str = "mean") -> Job:
    options = "--blend mean --align" if kind == "aligned" else f"--blend {kind}"
    return Job(
        "still",
        options,
        clip,
        lambda clips: ["still", "--gaps", "keep", *flags(clips, clip, options)],
        lambda peers: peers.python("OpenCV", "stack", kind),
        plain(every(clip.frames)),
        "photo.png",
    )


def preview(clip: Clip, options: str) -> Job:
    def alone(peers: Peers) -> list[Program]:
        twice = "trim=end_frame=1,format=rgb24,split,hstack,scale='min(iw,3840)':-1"
        return peers.ffmpeg("FFmpeg", twice, "-ss", clip.frames / clip.fps / 2)

    def words(clips: Clips) -> list[object]:
        return ["preview", *flags(clips, clip, options)]

    return Job("preview", options, clip, words, lambda _: [], alone, "sheet.png")


def resized(clip: Clip, size: tuple[int, int]) -> Clip:
    """With about as many pixels in all, and a multiple of four frames."""
    fours = round(clip.pixels / (size[0] * size[1]) / 4)
    return replace(clip, size=size, frames=4 * max(2, fours))


LONG, BRIEF = Clip(120), Clip(16)
MP4, PICTURES = Clip(60, format=H264), Clip(12, format=RGBA)
SIZES = [resized(LONG, size) for size in (SMALL, ODD, LARGE)]
FORMATS = [replace(LONG, format=PQ), MP4, PICTURES, replace(PICTURES, format=FLOAT)]
# Summing code values is so quick that a shorter clip would time little but the start.
LONGER, ENCODED = Clip(400), "--light encoded"

JOBS = [
    *(trail(clip) for clip in [LONG, *SIZES, *FORMATS]),
    trail(LONGER, ENCODED),
    *(trail(LONG, options) for options in ["--sharp MASK", "--blend lighten"]),
    *(blend(clip) for clip in [LONG, *SIZES, *FORMATS]),
    blend(LONGER, 4, ENCODED),
    blend(LONG, 4, "--sharp MASK"),
    blend(LONG, 2),
    blend(LONGER, 200),
    *(flow(clip) for clip in [BRIEF, resized(BRIEF, SMALL), resized(BRIEF, LARGE)]),
    *(flow(clip) for clip in [resized(BRIEF, ODD), replace(BRIEF, format=PQ)]),
    flow(BRIEF, 1, "--quality high"),
    flow(Clip(32), 4),
    *(velocity(*shape) for shape in [(4, LONG.size), (16, SMALL), (1, LARGE)]),
    *(still(clip) for clip in [MP4, LONG, resized(MP4, SMALL), resized(MP4, LARGE)]),
    *(still(MP4, kind) for kind in ["lighten", "median", "aligned"]),
    *(preview(clip, "--shutter 360") for clip in [MP4, resized(MP4, LARGE)]),
    preview(MP4, "--amount 0.9"),
]

SECOND, TINY = Clip(30), Clip(5, (320, 180), H264)
SHORT_JOBS = [
    *(job(SECOND) for job in (trail, blend, flow, still)),
    trail(SECOND, ENCODED),
    *(job(TINY) for job in (trail, blend, flow, still)),
    velocity(1, TINY.size),
    preview(TINY, "--shutter 360"),
]
