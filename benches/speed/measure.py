"""The time and the peak memory of a command. Needs GNU time, since a child of Python starts with Python's peak."""

import os
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

MOJISCOPE = os.environ.get("MOJISCOPE") or str(Path(__file__).resolve().parents[2] / "target/release/mojiscope")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    status: int
    """Negative if it was killed."""


def words(command: str, path: Path) -> list[str]:
    """A command line with `{}` for the input, and `{twin}` for a second one beside it."""
    meanings = {"{}": str(path), "{twin}": str(path.with_suffix(".twin")), "mojiscope": MOJISCOPE}
    return [meanings.get(word, word) for word in shlex.split(command)]


def cost(command: Sequence[str], output: Path = Path(os.devnull), timeout: float = 600) -> Cost:
    with output.open("wb") as stdout:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.DEVNULL, process_group=0
        )
        watchdog = threading.Timer(timeout, os.killpg, [child.pid, signal.SIGKILL])
        watchdog.daemon = True
        watchdog.start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        watchdog.cancel()
    child.returncode = os.waitstatus_to_exitcode(status)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, child.returncode)


def cost_and_peak(command: Sequence[str], output: Path = Path(os.devnull), timeout: float = 600) -> tuple[Cost, float]:
    """With the peak resident memory in MiB, which is 0 after a timeout."""
    with tempfile.NamedTemporaryFile("r") as report:
        spent = cost(["time", "--quiet", "--format=%M", f"--output={report.name}", *command], output, timeout)
        return spent, int(report.read() or 0) / 1024


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*titles: str) -> None:
    print_row(titles)
    print_row("---" for _ in titles)
