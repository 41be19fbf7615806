"""Runs programs, and measures their time and memory."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# There are at least so many rounds, and more while they have taken under so many seconds.
ROUNDS, PATIENCE = 3, 2.0
# One round is enough for a program that takes this many seconds.
LONG = 4.0


@dataclass(frozen=True)
class Program:
    name: str
    words: Sequence[object]
    # Whether the first word of its last line is its time, which leaves out its start.
    times_itself: bool = False
    one_core: bool = False


@dataclass(frozen=True)
class Run:
    name: str
    seconds: float
    megabytes: float
    said: str


class Failed(Exception):
    """A program is missing, cannot do the job, or ran past its limit."""


def run(program: Program, limit: float = 600.0) -> Run:
    pinned = ["taskset", "-c", max(os.sched_getaffinity(0))] if program.one_core else []
    words = [str(word) for word in [*pinned, *program.words]]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        output, start = log if program.times_itself else subprocess.DEVNULL, time.perf_counter()
        try:
            process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output, stderr=log)
        except OSError as why:
            raise Failed(why) from why
        alarm = threading.Timer(limit, process.kill)
        alarm.start()
        _, process.returncode, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        alarm.cancel()
        log.seek(0)
        said = log.read().strip()
    if process.returncode:
        raise Failed(f"{' '.join(words)}: {said}")
    if program.times_itself:
        said = said.splitlines()[-1]
        seconds = float(said.split()[0])
    return Run(program.name, seconds, used.ru_maxrss * 1024 / 1e6, said)


def fastest(programs: Sequence[Program]) -> tuple[Program, Run] | None:
    """The fastest of those that work. One that has clearly lost is stopped."""
    best: tuple[Program, Run] | None = None
    for program in programs:
        start_up = 2.0 if program.times_itself else 0.0
        try:
            result = run(program, best[1].seconds + start_up if best else 120.0)
        except Failed:
            continue
        if not best or result.seconds < best[1].seconds:
            best = program, result
    return best


def race(own: Sequence[Program], *rivals: Sequence[Program]) -> tuple[list[Run], list[Run | None]]:
    """The best run of each of our programs, and of the fastest in each list of rivals.

    They take turns, so that a busy spell falls on all alike.
    """
    runs = [[run(program)] for program in own]
    winners = [fastest(programs) for programs in rivals]
    field = list(own) + [winner[0] for winner in winners if winner]
    runs += [[winner[1]] for winner in winners if winner]
    start = time.perf_counter()
    while len(runs[0]) < ROUNDS or time.perf_counter() - start < PATIENCE:
        for program, past in zip(field, runs, strict=True):
            if program in own or past[0].seconds < LONG:
                past.append(run(program))
    best = iter(min(past, key=lambda one: one.seconds) for past in runs)
    return [next(best) for _ in own], [next(best) if won else None for won in winners]
