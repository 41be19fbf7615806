"""Other tools' ways to do each job, and FFmpeg's to do nothing but decode and encode."""

from dataclasses import dataclass
from pathlib import Path

from .clips import EXR, FLOAT, H264, PQ, RGBA, X264, YUV, Clip, Clips
from .timing import Program

PIXELS = {YUV: "yuv420p", PQ: "yuv420p10", H264: "yuv420p"}
PIXELS |= {RGBA: "rgba", FLOAT: "gbrapf32le"}
WRITING: dict[str, tuple[str, ...]] = {
    "": ("-strict", "-1", "-f", "yuv4mpegpipe"),
    ".mp4": X264,
    ".png": ("-pred", "up", "-compression_level", "1"),
    ".exr": EXR,
}


def in_light(clip: Clip, filters: str) -> str:
    """`filters` in linear light. zimg is FFmpeg's fastest way there and back."""
    if clip.format == FLOAT:
        return filters
    curve = {PQ: "smpte2084", RGBA: "iec61966-2-1"}.get(clip.format, "709")
    matrix, span, alpha = ("gbr", "pc", "a") if clip.format == RGBA else ("709", "tv", "")
    there = f"zscale=min={matrix}:rin={span}:tin={curve}:pin=709:m=gbr:t=linear:p=709"
    back = f"zscale=min=gbr:tin=linear:pin=709:m={matrix}:r={span}:t={curve}:p=709"
    planar = "gbrap" if alpha else PIXELS[clip.format]
    return f"format={planar},{there},format=gbr{alpha}pf32le,{filters},{back},format={planar}"


def every(count: int) -> str:
    return f"select='eq(mod(n,{count}),{count - 1})'"


def programs_named(name: str, folders: list[Path]) -> list[Path | str]:
    """Those in `folders`, and the one on the path."""
    return [*(folder / name for folder in folders if (folder / name).exists()), name]


@dataclass(frozen=True)
class Peers:
    """For one job. Each is tried with every FFmpeg or Python that there is."""

    folders: list[Path]
    clips: Clips
    clip: Clip
    output: Path
    # Whether Python's start counts in a peer's time.
    from_cold: bool

    def ffmpeg(self, name: str, filters: str, *more: object) -> list[Program]:
        """`more` are words that go before the clip's own, such as another input."""
        words = [
            *("-v", "error", "-y", *more, "-i", self.clips.path(self.clip)),
            *("-filter_complex", filters, "-fps_mode", "passthrough"),
            *(*WRITING[self.output.suffix], self.output),
        ]
        return [Program(name, [ffmpeg, *words]) for ffmpeg in programs_named("ffmpeg", self.folders)]

    def python(self, name: str, job: str, *more: object) -> list[Program]:
        """One of the jobs in rivals.py."""
        script = Path(__file__).with_name("rivals.py")
        words = [script, job, self.clips.path(self.clip), self.output, *more]
        return [
            Program(name, [python, *words], times_itself=not self.from_cold)
            for python in programs_named("python3", self.folders)
        ]
