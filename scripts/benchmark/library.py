"""The tables of the CPU library, from crates/slowshutter/benches."""

import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

from .clips import RAW, Clip, Clips
from .jobs import LARGE, ODD, SMALL
from .tables import figure, marked, table
from .timing import Failed, Program, Run, run

HD = (1920, 1080)
# Each feature's own words.
FEATURES = {
    "trail": "feature=trail",
    "blend of 4": "feature=blend span=4 warm-up=16",
    "flow": "feature=flow warm-up=8",
    "velocity": "feature=velocity",
    "still of 24": "feature=still span=24",
}
# Each format's name, and its bytes in a pixel.
FORMATS = {
    "yuv": ("8-bit 4:2:0", 1.5),
    "pq": ("10-bit PQ", 3),
    "hlg": ("10-bit HLG", 3),
    "rgba": ("8-bit RGBA", 4),
    "float": ("float RGBA", 16),
}
SHARED = ["light=encoded", "simd=avx2"]
OPTIONS = {
    "trail": [*SHARED, "sharp=mask", "sharp=subject", "blend=lighten"],
    "blend of 4": [*SHARED, "sharp=mask", "span=2", "span=200"],
    "flow": ["simd=avx2", "sharp=mask", "quality=fast", "quality=high"],
    "velocity": ["simd=avx2", "sharp=mask", "quality=fast", "quality=high"],
    "still of 24": ["simd=avx2", "blend=lighten", "blend=median"],
}


@dataclass(frozen=True)
class Library:
    binary: Path
    clips: Clips
    is_wanted: Callable[[str], bool]
    copies: dict[tuple[tuple[int, int], str], Run] = field(default_factory=dict)

    def _run(self, words: str, size: tuple[int, int], one_core: bool = False) -> Run:
        frames = self.clips.path(Clip(12 if size != LARGE else 6, size, RAW))
        shape = [f"frames={frames}", f"width={size[0]}", f"height={size[1]}"]
        words_in_all = [self.binary, *shape, *words.split()]
        return run(Program("", words_in_all, times_itself=True, one_core=one_core))

    def _copy(self, size: tuple[int, int], kind: str) -> Run:
        if (size, kind) not in self.copies:
            self.copies[size, kind] = self._run(f"feature=copy format={kind}", size)
        return self.copies[size, kind]

    def _rows(self, feature: str) -> Iterator[list[str]]:
        cases = [(size, "yuv", "") for size in (HD, SMALL, ODD, LARGE)]
        cases += [(HD, kind, "") for kind in list(FORMATS)[1:]]
        cases += [(HD, "yuv", option) for option in OPTIONS[feature]]
        cases += [(HD, "rgba", SHARED[0])] if SHARED[0] in OPTIONS[feature] else []
        titles = [
            (f"{feature} `{option}`" if option else feature, f"{width}x{height} {FORMATS[kind][0]}")
            for (width, height), kind, option in cases
        ]
        wanted, tuned = [self.is_wanted(" ".join(title)) for title in titles], None
        # The first row is the measure of the others.
        wanted[0] = any(wanted)
        for (size, kind, option), (name, frames) in compress(zip(cases, titles, strict=True), wanted):
            pixel_bytes = FORMATS[kind][1]
            try:
                own = self._run(f"{FEATURES[feature]} format={kind} {option}", size)
            except Failed:
                if option.startswith("simd"):
                    continue
                raise
            copy, each = self._copy(size, kind), own.seconds / (size[0] * size[1])
            tuned = tuned or each / pixel_bytes
            per_byte = each / pixel_bytes / tuned
            yield [
                name,
                frames,
                figure(each * 1e9),
                f"{max(own.megabytes - copy.megabytes, 0):.0f}",
                figure(own.seconds / copy.seconds),
                marked(f"{per_byte:.2f}", per_byte <= 2),
            ]

    def rows(self) -> str:
        rows = (row for feature in FEATURES for row in self._rows(feature))
        return table("Job|Frames|ns/pixel>|MB>|Copies>|Per byte>", rows)

    def _threads(self, feature: str) -> list[str]:
        def best(one_core: bool) -> Run:
            runs = (self._run(FEATURES[feature], HD, one_core) for _ in range(2))
            return min(runs, key=lambda one: one.seconds)

        single, own = best(one_core=True), best(one_core=False)
        gain, serial = single.seconds / own.seconds, float(own.said.split()[1])
        return [
            feature,
            figure(single.seconds * 1e9 / (HD[0] * HD[1])),
            marked(f"{gain:.2f}x", gain >= 1.7),
            f"{serial:.1%}",
            f"{1 / (serial + (1 - serial) / 16):.1f}x",
        ]

    def threads(self) -> str:
        heads = "Job|ns/pixel on one core>|All cores over one>|Serial share>|Limit on 16>"
        return table(heads, map(self._threads, filter(self.is_wanted, FEATURES)))


def any_order(binary: Path, clips: Clips) -> str:
    words = [str(word) for word in (binary, clips.path(Clip(12, HD, RAW)), *HD)]
    said = subprocess.run(words, check=True, capture_output=True, text=True).stdout
    beyond, cold, changed, in_order, streamed, held, budget = map(float, said.split())
    row = [
        marked(f"{beyond:.0f}", beyond <= 16),
        figure(cold * 1000),
        marked(f"{changed / cold:.2f}", changed <= cold / 3),
        marked(f"{in_order / streamed:.2f}", in_order <= 1.1 * streamed),
        marked(f"{held / 1e6:.0f} of {budget / 1e6:.0f}", held <= budget),
    ]
    return table("Other frames>|Cold ms>|New shutter over cold>|In order over streamed>|Cache MB>", [row])
