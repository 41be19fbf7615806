"""Test clips of any size, length and format, from a user's footage or a drawn scene."""

import hashlib
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .timing import ROOT

SDR = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv"
HDR = "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084:range=tv"
X264 = ("-c:v", "libx264", "-preset", "veryfast", "-crf", "18")
EXR = ("-compression", "zip16", "-format", "half")

# Rough ground under a swaying camera, crossed by a fast square. It repeats in 60 frames.
SCENE = (
    "color=s=320x180:d=1:r=1,format=yuv444p,"
    "geq=lum=90+random(1)*60+50*sin(X*Y/900)*cos(X/13):"
    "cb=128+25*sin(X/9+Y/17):cr=128+25*cos(Y/7-X/23),"
    "scale=2240:1260:flags=bicubic,noise=c0s=8,loop=59:1,setpts=N/30/TB,fps=30,split[a][b];"
    "[a]crop=1920:1080:160+150*sin(n*PI/30):90+60*cos(n*PI/30)[ground];"
    "[b]crop=360:360:0:0,negate[square];"
    "[ground][square]overlay=780-400*sin(n*PI/30):360+200*sin(n*PI/15),"
    "format=yuv420p,noise=c0s=2:c0f=t"
)


@dataclass(frozen=True)
class Format:
    label: str
    file: str
    filters: str
    encoding: tuple[str, ...] = ()


YUV = Format("8-bit 4:2:0", "clip.y4m", f"format=yuv420p,{SDR}")
PQ = Format("10-bit PQ", "clip.y4m", f"format=yuv420p10,{HDR}", ("-strict", "-1"))
H264 = Format("H.264", "clip.mp4", YUV.filters, X264)
RGBA = Format("RGBA PNG", "%04d.png", "format=rgba", ("-pred", "up"))
FLOAT = Format("half EXR", "%04d.exr", "format=gbrapf32le", EXR)
RAW = Format("raw RGBA", "clip.rgb", "format=rgba", ("-f", "rawvideo"))
MASK = Format("mask", "mask.png", "format=gray,geq=255*X/W")
# For a disc that crosses a pan: the way to the next frame in R and G, and depth in B.
DISC = "lt(hypot(X-W/2,Y-H/2),H/4)"
PASSES = Format(
    "passes",
    "%04d.exr",
    f"format=gbrpf32le,geq=r='W/100*(2*{DISC}-1)':g='W/100*{DISC}':b='9-8*{DISC}',trim=end_frame=1,loop=-1:1",
    EXR,
)


@dataclass(frozen=True)
class Clip:
    frames: int
    size: tuple[int, int] = (1920, 1080)
    format: Format = YUV
    fps: int = 30

    @property
    def pixels(self) -> int:
        return self.frames * self.size[0] * self.size[1]

    def __str__(self) -> str:
        return f"{self.frames} × {self.size[0]}x{self.size[1]} {self.format.label}"


def ffmpeg(*words: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, words)], check=True)


class Clips:
    """Makes each clip when it is first asked for, and keeps it under target/."""

    def __init__(self, footage: Path | None) -> None:
        stamp = (footage.resolve(), footage.stat().st_mtime) if footage else SCENE
        self.stamp, self.footage = stamp, footage
        self.folder = ROOT / "target/bench"

    def _made(self, name: str, *words: object) -> Path:
        key = hashlib.sha1(repr((self.stamp, name, words)).encode()).hexdigest()
        folder, unfinished = self.folder / key[:12], self.folder / "unfinished"
        if not folder.exists():
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            ffmpeg(*words, f"file:{unfinished / name}")
            unfinished.rename(folder)
        return folder / name

    def path(self, clip: Clip) -> Path:
        source = self.footage or self._made("scene.y4m", "-filter_complex", SCENE)
        (width, height), fps = clip.size, clip.fps
        fit = f"scale={width}:{height},setsar=1,settb=1/{fps},setpts=N"
        return self._made(
            clip.format.file,
            *("-stream_loop", -1, "-i", f"file:{source}", "-map", "0:v:0"),
            *("-vf", f"{fit},{clip.format.filters}", "-r", fps),
            *("-frames:v", clip.frames, *clip.format.encoding),
        )

    def output(self, name: str) -> Path:
        """A place to write to."""
        (self.folder / "out").mkdir(parents=True, exist_ok=True)
        return self.folder / "out" / name
