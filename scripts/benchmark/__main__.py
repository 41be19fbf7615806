"""Times every feature through every interface, and writes docs/performance.md."""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from .clips import Clips
from .command import Command
from .library import Library, any_order
from .peers import programs_named
from .tables import placed
from .timing import ROOT, Failed

PAGE = ROOT / "docs/performance.md"
TABLES = ["jobs", "short-jobs", "growth", "library", "threads", "any-order", "wgpu", "bevy"]


def output_of(command: str) -> str:
    words = command.split()
    return subprocess.check_output(words, cwd=ROOT, text=True)


def shown(command: str) -> str:
    """The tables that a program makes by itself."""
    text = output_of(command)
    print(text, file=sys.stderr)
    return text


def build() -> dict[str, Path]:
    """The command and the library's benchmarks, by name."""
    said = output_of("cargo build --release --bins --bench library --bench any_order --message-format json")
    made = [json.loads(line) for line in said.splitlines()]
    programs = [one for one in made if one.get("executable")]
    return {one["target"]["name"]: Path(one["executable"]) for one in programs}


def machine(peer_folders: list[Path]) -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor, cores = model[0] if model else os.uname().machine, len(os.sched_getaffinity(0))
    said = [
        subprocess.check_output([ffmpeg, "-version"], text=True) for ffmpeg in programs_named("ffmpeg", peer_folders)
    ]
    versions = " and ".join(re.findall(r"ffmpeg version n?([\w.]+)", "".join(said)))
    return f"Measured on {cores} cores of {processor}, beside FFmpeg {versions}."


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    add = parser.add_argument
    add("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(TABLES)} [all]")
    add("--clip", type=Path, help="make the clips from this video, and only print")
    add("--rows", metavar="PATTERN", help="time only the rows that match, and only print")
    add(
        "--peers",
        type=Path,
        action="append",
        default=[],
        metavar="FOLDER",
        help="also try the python3 and ffmpeg in this folder; may be repeated",
    )
    args = parser.parse_args()
    if unknown := set(args.tables) - set(TABLES):
        parser.error(f"{unknown.pop()} is not one of {', '.join(TABLES)}")
    if args.clip and not args.clip.is_file():
        parser.error(f"--clip: {args.clip} is not a file")
    for folder in args.peers:
        if not folder.is_dir():
            parser.error(f"--peers: {folder} is not a folder")
    try:
        re.compile(args.rows or "")
    except re.error as why:
        parser.error(f"--rows: {why}")
    return args


def main() -> None:
    args = arguments()

    matched = []

    def is_wanted(row: str) -> bool:
        matched.append(bool(re.search(args.rows or "", row)))
        return matched[-1]

    programs, clips = build(), Clips(args.clip)
    command = Command(programs["slowshutter"], clips, args.peers, is_wanted)
    library = Library(programs["library"], clips, is_wanted)
    makers: dict[str, Callable[[], str]] = {
        "jobs": command.jobs,
        "short-jobs": command.short_jobs,
        "growth": command.growth,
        "library": library.rows,
        "threads": library.threads,
        "any-order": lambda: any_order(programs["any_order"], clips),
        "wgpu": lambda: shown("cargo bench -q --profile dev -p slowshutter-tests --bench gpu"),
        "bevy": lambda: shown("cargo run -q -p bevy_slowshutter --example demo -- --benchmark"),
    }
    # The GPU's tables have scenes of their own, and no choice of rows.
    is_standard = not args.clip and not args.rows
    for name in args.tables or [name for name in TABLES if is_standard or name not in ("wgpu", "bevy")]:
        text = makers[name]()
        if is_standard:
            page = placed(PAGE.read_text(), "machine", machine(args.peers))
            PAGE.write_text(placed(page, name, text))
    if args.rows and not any(matched):
        sys.exit(f"error: no row matches {args.rows}")


if __name__ == "__main__":
    try:
        main()
    except (Failed, subprocess.CalledProcessError) as why:
        sys.exit(f"error: {why}")
