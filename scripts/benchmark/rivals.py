"""Jobs for the peers that live in Python: OpenCV, VapourSynth and Blender.

Usage: rivals.py JOB IN OUT [ARGUMENT…]. It prints the seconds that the job took, without
the imports, and fails where a peer is not installed or cannot take the clip.
"""

import importlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

Plane = np.ndarray[Any, Any]
GAMMA = 2.4


def y4m_frames(path: str) -> list[list[Plane]]:
    """The planes of each frame of a 4:2:0 file, read only as they are used."""
    with open(path, "rb") as file:
        header = file.readline(200)
    assert header.startswith(b"YUV4MPEG2"), "it takes only Y4M"
    width, height = (int(word[1:]) for word in header.split()[1:3])
    sample = np.uint16 if b"420p10" in header else np.uint8
    half = ((height + 1) // 2, (width + 1) // 2)
    layout = [("line", "S6"), ("y", sample, (height, width)), ("c", sample, (2, *half))]
    frames = np.asarray(np.memmap(path, layout, "r", len(header)))
    return [[y, *chroma] for y, chroma in zip(frames["y"], frames["c"], strict=True)]


def vapoursynth_clip(vs: Any, path: str) -> Any:
    frames = y4m_frames(path)
    height, width = frames[0][0].shape
    kind = vs.YUV420P8 if frames[0][0].itemsize == 1 else vs.YUV420P10
    blank = vs.core.std.BlankClip(None, width, height, kind, len(frames), 30, keep=True)

    def load(n: int, f: Any) -> Any:
        frame = vs.core.create_video_frame(f.format, width, height)
        frame.props.update(f.props, _Matrix=1, _ColorRange=1)
        for index, plane in enumerate(frames[n]):
            np.asarray(frame[index])[:] = plane
        return frame

    return vs.core.std.ModifyFrame(blank, blank, load)


def blend_and_discard(vs: Any, clip: Any, count: int, linear: bool) -> None:
    weights = [1] + [2] * (count - 1) + [1]
    blended = vs.core.frameblender.FrameBlend(clip, weights, squared=linear)
    with open(os.devnull, "wb") as nowhere:
        blended[count // 2 :: count].output(nowhere)


def frameblend(vs: Any, path: str, _: str, count: str, light: str) -> None:
    blend_and_discard(vs, vapoursynth_clip(vs, path), int(count), light == "linear")


def svpflow(vs: Any, path: str, _: str, count: str) -> None:
    """As f0e/blur does it, at the setting that comes closest to true blur."""
    clip, times = vapoursynth_clip(vs, path), 16 if count == "1" else 5
    pyramid = vs.core.svp1.Super(clip, json.dumps({"gpu": 0}))
    search = json.dumps({"block": {"w": 8, "h": 8, "overlap": 2}})
    vectors = vs.core.svp1.Analyse(pyramid["clip"], pyramid["data"], clip, search)
    scene = {"mode": 0, "blend": False, "limits": {"blocks": 9999999}}
    smooth = {"rate": {"num": times, "den": 1}, "algo": 23, "scene": scene}
    found = (pyramid["clip"], pyramid["data"], vectors["clip"], vectors["data"])
    dense = vs.core.svp2.SmoothFps(clip, *found, json.dumps(smooth), src=clip, fps=30.0)
    blend_and_discard(vs, dense, times * int(count), linear=True)


def trail(cv2: Any, path: str, _: str) -> None:
    frames = y4m_frames(path)
    history = [plane.astype(np.float32) for plane in frames[0]]
    for frame in frames:
        for plane, past in zip(frame, history, strict=True):
            cv2.convertScaleAbs(cv2.accumulateWeighted(plane.copy(), past, 0.1))


def decoded(cv2: Any, path: str) -> Iterator[Plane]:
    video = cv2.VideoCapture(path)
    while (frame := video.read()[1]) is not None:
        yield frame


def aligned(cv2: Any, frames: Iterator[Plane]) -> Iterator[Plane]:
    """Tracks the first frame's corners, and warps each frame by a homography."""
    frame = next(frames)
    yield frame
    first = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    corners = cv2.goodFeaturesToTrack(first, 800, 0.01, 20)
    seen, warp = corners.copy(), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    for frame in frames:
        grey, guess = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), cv2.OPTFLOW_USE_INITIAL_FLOW
        seen = cv2.calcOpticalFlowPyrLK(first, grey, corners, seen, flags=guess)[0]
        view = cv2.findHomography(corners, seen, cv2.RANSAC, 1.5)[0]
        yield cv2.warpPerspective(frame, view, first.shape[::-1], flags=warp)


def stack(cv2: Any, path: str, photo: str, blend: str) -> None:
    frames = aligned(cv2, decoded(cv2, path)) if blend == "aligned" else decoded(cv2, path)
    if blend == "median":
        result = np.median(list(frames), axis=0).astype(np.uint8)
    elif blend == "lighten":
        result = next(frames)
        for frame in frames:
            cv2.max(result, frame, result)
    else:
        to_light = ((np.arange(256) / 255) ** GAMMA).astype(np.float32)
        total, count = cv2.LUT(next(frames), to_light), 1
        for frame in frames:
            cv2.accumulate(cv2.LUT(frame, to_light), total)
            count += 1
        result = (cv2.pow(total / count, 1 / GAMMA) * 65535).astype(np.uint16)
    cv2.imwrite(photo, result)


def vector_blur(bpy: Any, path: str, output: str, passes: str) -> None:
    """The compositor's node, at 32 samples."""
    scene = bpy.context.scene
    scene.use_nodes = True
    tree, settings = scene.node_tree, scene.render.image_settings
    tree.nodes.clear()
    kinds = ("Image", "Image", "SeparateColor", "CombineColor", "VecBlur", "Composite")
    picture, moves, split, speed, blur, result = (tree.nodes.new(f"CompositorNode{kind}") for kind in kinds)
    links = [(moves.outputs[0], split.inputs[0]), (split.outputs[2], blur.inputs["Z"])]
    links += [(split.outputs[n % 2], speed.inputs[n]) for n in range(4)]
    links += [(speed.outputs[0], blur.inputs["Speed"]), (blur.outputs[0], result.inputs[0])]
    for link in [*links, (picture.outputs[0], blur.inputs[0])]:
        tree.links.new(*link)
    blur.inputs["Samples"].default_value, blur.inputs["Shutter"].default_value = 32, 1.0
    settings.file_format, settings.color_depth = "OPEN_EXR", "16"
    for number in range(1, len(list(Path(path).parent.iterdir())) + 1):
        picture.image = bpy.data.images.load(path.replace("%04d", f"{number:04}"))
        moves.image = bpy.data.images.load(passes.replace("%04d", f"{number:04}"))
        scene.render.resolution_x, scene.render.resolution_y = picture.image.size
        scene.render.filepath = output.replace("%04d", f"{number:04}")
        bpy.ops.render.render(write_still=True)


JOBS: dict[str, tuple[str, Callable[..., None]]] = {
    "frameblend": ("vapoursynth", frameblend),
    "svpflow": ("vapoursynth", svpflow),
    "trail": ("cv2", trail),
    "stack": ("cv2", stack),
    "vector-blur": ("bpy", vector_blur),
}

if __name__ == "__main__":
    library, job = JOBS[sys.argv[1]]
    peer = importlib.import_module(library)
    start = time.perf_counter()
    job(peer, *sys.argv[2:])
    print(time.perf_counter() - start, flush=True)
    # A peer's own clean-up is no part of the job, and may print after the time.
    os._exit(0)
