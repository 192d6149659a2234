"""Times whole processes."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BIN = Path(sys.executable).parent


@dataclass
class Run:
    seconds: float
    gigabytes: float
    output: str
    sql_seconds: float | None = None
    cpu_seconds: float | None = None


def measure(*command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None, status: int = 0) -> Run:
    # Writes left over from the last run would be charged to this one.
    os.sync()
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=cwd, env={**os.environ, **(env or {})}, stdout=output, stderr=subprocess.STDOUT
        )
        _, ending, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(ending)
        output.seek(0)
        text = output.read()
    if process.returncode != status:
        raise SystemExit(f"{' '.join(map(str, command))} ended with status {process.returncode}:\n{text[-4000:]}")
    gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return Run(seconds, gigabytes, text, cpu_seconds=usage.ru_utime + usage.ru_stime)


def elsewhere(function: Callable[..., object], *arguments: object) -> None:
    """In another process. A child's peak memory starts from its parent's, so this one must stay small."""
    with ProcessPoolExecutor(1) as other:
        other.submit(function, *arguments).result()


def json_of(run: Run) -> Any:
    return json.loads(run.output.splitlines()[-1])


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def in_turns(jobs: Mapping[str, Callable[[], Run]], rounds: int) -> dict[str, Run]:
    """The jobs take turns, so that a slow spell of the machine falls on all of them."""
    turns = [[job() for job in jobs.values()] for _ in range(rounds)]
    medians = {name: median(list(runs)) for name, runs in zip(jobs, zip(*turns, strict=True), strict=True)}
    for name, run in medians.items():
        show(name, run)
    return medians


def show(name: str, run: Run) -> None:
    sql = f", {run.sql_seconds:.2f} s of it SQL" if run.sql_seconds else ""
    print(f"  {name}: {run.seconds:.2f} s{sql}, {run.gigabytes:.2f} GB", flush=True)


def show_ratio(name: str, ours: float | None, base: float | None, target: float | None = None) -> None:
    assert ours and base
    verdict = f" (target {target}: {'met' if round(ours / base, 2) <= target else 'missed'})" if target else ""
    print(f"  > {name}: {ours / base:.2f}{verdict}", flush=True)


def check(tool: str, found: dict[str, int], planted: dict[str, int]) -> None:
    wrong = {name: (count, planted[name]) for name, count in found.items() if count != planted[name]}
    if wrong:
        raise SystemExit(f"{tool} gave a wrong answer. (found, planted): {wrong}")
