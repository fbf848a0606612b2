"""Long work that outlives the page, and the server, that started it.

A job is a command-line process with a folder. It holds a lock there while it lives, so that its
death shows however it came about; writes its progress to a file; and stops at its next report
once a cancel flag appears. Jobs wait their turn, the oldest first.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ....db.files import move, once_free
from ...errors import InputError
from ...runtime.process import LOADER
from ...runtime.progress import JOB_VARIABLE, Progress, silent

_PROGRAM = (sys.executable, "-P", LOADER)
_NICENESS = 10
_START_SECONDS = 30
_POLL_SECONDS = 0.25


class CancelledError(InputError):
    """The user cancelled the job."""


@dataclass(frozen=True)
class JobState:
    """Where a job stands.

    `status` is one of starting, queued, running; done, failed, cancelled, interrupted.
    """

    title: str
    status: str
    queued_at: float
    stage: str = ""
    stage_started_at: float = 0.0
    done: int = 0
    total: int = 0

    @property
    def active(self) -> bool:
        """Whether the job has yet to end."""
        return self.status in {"starting", "queued", "running"}

    @property
    def seconds_left(self) -> float | None:
        """The time left in this stage at its pace so far; None until there is a pace."""
        if not self.done:
            return None
        return (time.time() - self.stage_started_at) * (self.total - self.done) / self.done


@dataclass(frozen=True)
class Job:
    """One job of a workspace, known by its name, such as ``import`` or ``run-7``."""

    folder: Path

    @classmethod
    def named(cls, workspace_folder: Path, name: str) -> "Job":
        """Return the job `name`, which need not have started."""
        return cls(workspace_folder / "jobs" / name)

    def start(self, title: str, arguments: Sequence[str], *, wrapped: bool = True) -> None:
        """Run ``eigenregions ARGUMENTS`` as a detached process.

        The whole command is the job. Where the command itself enters `working`, as a run does,
        `wrapped` is false. Put ``--`` before users' text, or join it to its option with ``=``.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder.parent.with_suffix(".lock")):  # two tabs can start it at once
            if (state := self.state()) and state.active:
                raise InputError(f"{state.title} is already under way.")
            (self.folder / "cancel").unlink(missing_ok=True)
            self._save(JobState(title, "starting", time.time()))
        variables = {JOB_VARIABLE: str(self.folder) if wrapped else "", "PYTHONIOENCODING": "utf-8"}
        with (self.folder / "output").open("wb") as out, (self.folder / "log").open("wb") as log:
            subprocess.Popen(
                [*_PROGRAM, f"--workspace={self.folder.parents[1]}", *arguments],
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=log,
                **_detached(),
            )

    def state(self) -> JobState | None:
        """Return where the job stands, or None if it never started."""
        alive = self.folder.is_dir() and self._alive()
        state = self._load()
        if state is None or alive or not state.active:
            return state
        if state.status == "starting" and time.time() - state.queued_at < _START_SECONDS:
            return state
        return state if self._alive() else replace(state, status="interrupted")

    def log(self) -> str:
        """Return what a detached job wrote to stderr: its warnings and errors."""
        path = self.folder / "log"
        return path.read_text("utf-8", errors="replace") if path.exists() else ""

    def cancel(self) -> None:
        """Ask the job to stop. What it has committed stays."""
        with suppress(FileNotFoundError):  # it has ended, and been forgotten
            (self.folder / "cancel").touch()

    def forget(self) -> None:
        """Remove what the job left, if it has ended."""
        if not ((state := self.state()) and state.active):
            shutil.rmtree(self.folder, ignore_errors=True)

    @contextmanager
    def working(self, title: str = "", progress: Progress = silent) -> Iterator[None]:
        """Be this job: wait for its turn, then record how the block ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / "alive").acquire(timeout=2)
        except Timeout as error:
            raise InputError(f"{title or self.folder.name} is already under way.") from error
        with lock:
            state = self._load()
            if state is None or state.status != "starting":
                (self.folder / "cancel").unlink(missing_ok=True)
                state = JobState(title, "starting", time.time())
            else:
                _lower_priority()
            ending = "failed"
            try:
                self._wait_turn(state, progress)
                yield
                ending = "done"
            except SystemExit as stop:
                stopped = "cancelled" if (self.folder / "cancel").exists() else "failed"
                ending = stopped if stop.code else "done"
                raise
            except (CancelledError, KeyboardInterrupt):
                ending = "cancelled"
                raise
            finally:
                self._save(replace(self._load() or state, status=ending))

    def report(self, stage: str, done: int, total: int) -> None:
        """Record progress, and raise `CancelledError` if that was asked for."""
        if (self.folder / "cancel").exists():
            raise CancelledError("Cancelled.")
        if state := self._load():
            started = state.stage_started_at if stage == state.stage else time.time()
            self._save(
                replace(state, stage=stage, stage_started_at=started, done=done, total=total)
            )

    def _wait_turn(self, state: JobState, progress: Progress) -> None:
        self._save(replace(state, status="queued"))
        while True:
            others = ((Job(folder).state(), folder) for folder in self.folder.parent.iterdir())
            place = state.queued_at, self.folder  # Windows' clock ticks every 15.6 ms: times tie
            ahead = [o for o, folder in others if o and o.active and (o.queued_at, folder) < place]
            if not ahead:
                break
            for report in (self.report, progress):
                report(f"Waiting for {ahead[0].title}", 0, 1)
            time.sleep(_POLL_SECONDS)
        self._save(replace(state, status="running"))

    def _alive(self) -> bool:
        try:
            with FileLock(self.folder / "alive", timeout=0.02).acquire(poll_interval=0.01):
                return False
        except Timeout:
            return True

    def _load(self) -> JobState | None:
        try:
            return JobState(**json.loads(once_free((self.folder / "state.json").read_bytes)))
        except (FileNotFoundError, NotADirectoryError, json.JSONDecodeError):
            return None

    def _save(self, state: JobState) -> None:
        scratch = self.folder / f"state.{os.getpid()}"
        scratch.write_text(json.dumps(asdict(state)), encoding="ascii")
        move(scratch, self.folder / "state.json")


def _detached() -> dict[str, Any]:
    """Return `Popen`'s options for a process that outlives the server's Ctrl+C and terminal."""
    if sys.platform == "win32":  # which ignores start_new_session, and has no os.nice
        hidden_console = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        return {"creationflags": hidden_console | subprocess.BELOW_NORMAL_PRIORITY_CLASS}
    return {"start_new_session": True}


def _lower_priority() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)
    if sys.platform == "linux" and os.getsid(0) == os.getpid():
        # Linux shares the cores between sessions first, whatever their processes' niceness.
        with suppress(OSError):  # not every kernel does, and then there is no such file
            Path("/proc/self/autogroup").write_text(str(_NICENESS), encoding="ascii")
