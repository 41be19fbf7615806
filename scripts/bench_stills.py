#!/usr/bin/env python3
"""Times `slowshutter still` beside an OpenCV script and beside decoding alone.

Usage: scripts/bench_stills.py [CLIP], after `cargo build --release`.
It needs FFmpeg, NumPy and OpenCV. Without a clip, it makes a shaky one.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

SLOWSHUTTER = Path(__file__).resolve().parent.parent / "target/release/slowshutter"
GAMMA = 2.4
SCENE = (
    "color=gray:s=256x150:r=30:d=5,geq=lum=random(1)*255:cb=128+X/9:cr=128-Y/9,"
    "trim=end_frame=1,scale=2048:1200,loop=149:1,setpts=N/30/TB,"
    "crop=1920:1080:60+20*sin(n/3):60+15*sin(n/5),noise=alls=6:allf=t"
)


def run(*words: object) -> None:
    subprocess.run([str(word) for word in words], check=True)


def opencv_stack(clip: Path, photo: Path) -> None:
    """Tracks corners from the first frame, warps by a homography, and sums light."""
    video = cv2.VideoCapture(str(clip))
    has_frame, frame = video.read()
    first = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    corners = cv2.goodFeaturesToTrack(first, 800, 0.01, 20)
    to_light = ((np.arange(256) / 255) ** GAMMA).astype(np.float32)
    total, count, seen = np.zeros(frame.shape, np.float32), 0, corners.copy()
    while has_frame:
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        seen, _, _ = cv2.calcOpticalFlowPyrLK(
            first, grey, corners, seen, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
        )
        view, _ = cv2.findHomography(corners, seen, cv2.RANSAC, 1.5)
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        aligned = cv2.warpPerspective(frame, view, first.shape[::-1], flags=flags)
        cv2.accumulate(cv2.LUT(aligned, to_light), total)
        count += 1
        has_frame, frame = video.read()
    codes = (total / count) ** (1 / GAMMA) * 65535
    cv2.imwrite(str(photo), codes.astype(np.uint16))


def best_seconds(job: Callable[[], None]) -> float:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return min(once() for _ in range(2))


def report(clip: Path, photo: Path) -> None:
    still = (SLOWSHUTTER, "still", clip, "-o", photo, "-q", "--overwrite")
    mean = (*still, "--blend", "mean", "--gaps", "keep")
    decode = ("ffmpeg", "-v", "error", "-i", clip, "-an", "-f", "null", "-")
    races: list[tuple[str, Callable[[], None], str, Callable[[], None]]] = [
        ("plain", lambda: run(*mean), "decoding alone", lambda: run(*decode)),
        (
            "aligned",
            lambda: run(*mean, "--align"),
            "OpenCV",
            lambda: opencv_stack(clip, photo),
        ),
    ]
    print("| Stack | slowshutter | Beside | Its time | Speed |\n|---|---|---|---|---|")
    for name, job, other_name, other_job in races:
        own, other = best_seconds(job), best_seconds(other_job)
        cells = (
            name,
            f"{own:.2f} s",
            other_name,
            f"{other:.2f} s",
            f"{other / own:.2f}x",
        )
        print("|", " | ".join(cells), "|")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(sys.argv[1]) if sys.argv[1:] else Path(folder, "clip.mp4")
        if not sys.argv[1:]:
            h264 = ("-pix_fmt", "yuv420p", "-preset", "veryfast", "-b:v", "16M")
            run("ffmpeg", "-v", "error", "-f", "lavfi", "-i", SCENE, *h264, clip)
        report(clip, Path(folder, "photo.png"))


if __name__ == "__main__":
    main()
