"""The tables of whole jobs through the command line."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from . import jobs
from .clips import Clip, Clips
from .jobs import Job
from .peers import Peers
from .tables import figure, marked, table
from .timing import Program, race, run

TENTH = (1216, 684)


@dataclass(frozen=True)
class Command:
    binary: Path
    clips: Clips
    peer_folders: list[Path]
    is_wanted: Callable[[str], bool]

    def _output(self, job: Job) -> Path:
        return Path("-") if job.output == "-" else self.clips.output(job.output)

    def _own(self, job: Job, *more: object, one_core: bool = False) -> Program:
        name, *flags = job.words(self.clips)
        files = [self.clips.path(job.clip), "-o", self._output(job), "--overwrite"]
        words = [self.binary, name, *files, *flags, *more]
        return Program("slowshutter", words, one_core=one_core)

    def _rows(self, all_jobs: list[Job], from_cold: bool) -> Iterator[list[str]]:
        for job in all_jobs:
            name = f"{job.feature} `{job.options}`" if job.options else job.feature
            if not self.is_wanted(f"{name} {job.clip}"):
                continue
            output = self._output(job)
            peers = Peers(self.peer_folders, self.clips, job.clip, output, from_cold)
            # This warms the page cache, and leaves the job's result.
            run(self._own(job))
            (own,), (peer, alone) = race([self._own(job)], job.peers(peers), job.alone(peers))
            speed = peer.seconds / own.seconds if peer else None
            cost = own.seconds / alone.seconds if alone else None
            holds = not speed or speed >= 2 or bool(cost and cost <= 1.25)
            is_slow = job.clip.pixels <= jobs.TINY.pixels and own.seconds >= 0.1
            yield [
                name,
                str(job.clip),
                marked(f"{own.seconds * 1e3:.0f}", not is_slow),
                figure(own.seconds * 1e9 / job.clip.pixels),
                f"{own.megabytes:.0f}",
                peer.name if peer else "",
                marked(f"{speed:.1f}x", holds) if speed else "",
                f"{cost:.2f}" if cost else "",
            ]

    def _table(self, all_jobs: list[Job], from_cold: bool) -> str:
        heads = "Job|Frames|ms>|ns/pixel>|MB>|Fastest peer|Speed>|Over coding>"
        return table(heads, self._rows(all_jobs, from_cold))

    def jobs(self) -> str:
        return self._table(jobs.JOBS, from_cold=False)

    def short_jobs(self) -> str:
        return self._table(jobs.SHORT_JOBS, from_cold=True)

    def _growth(self, make: Callable[[Clip], Job], frames: int) -> list[str]:
        """From `frames` at a tenth of 4K's pixels, to ten times either."""
        clip = Clip(frames, TENTH)
        longer, larger = replace(clip, frames=10 * frames), replace(clip, size=jobs.LARGE)
        programs = [self._own(make(one)) for one in (clip, longer, larger)]
        programs.append(self._own(make(longer), "--threads", 1, one_core=True))
        (base, long, large, single, start), _ = race([*programs, Program("start", [self.binary, "--version"])])
        gain = (single.seconds - start.seconds) / (long.seconds - start.seconds)
        length, area = long.seconds / base.seconds, large.seconds / base.seconds
        return [
            make(clip).feature,
            str(frames),
            marked(f"{length:.1f}x", length <= 11),
            marked(f"{base.megabytes:.0f} → {long.megabytes:.0f}", long.megabytes < 1.1 * base.megabytes),
            marked(f"{area:.1f}x", area <= 11),
            marked(f"{gain:.2f}x", gain >= 1.7),
        ]

    def growth(self) -> str:
        def velocity(clip: Clip) -> Job:
            return jobs.velocity(clip.frames, clip.size)

        def same_streaks(clip: Clip) -> Job:
            job = jobs.velocity(clip.frames, clip.size, TENTH[0] / clip.size[0])
            return replace(job, feature="velocity, with the same streaks")

        makers: list[tuple[Callable[[Clip], Job], int]]
        makers = [(jobs.trail, 100), (jobs.blend, 100), (jobs.still, 100)]
        makers += [(jobs.flow, 20), (velocity, 6), (same_streaks, 6)]
        rows = (self._growth(make, frames) for make, frames in makers if self.is_wanted(make(Clip(frames)).feature))
        heads = "Job|Frames>|Time for 10x the length>|MB, short → long>|Time for 10x the pixels>"
        return table(f"{heads}|All cores over one>", rows)
