"""The real dbt, in processes forked from one that has started already, as starting is most of a small build's time."""

import contextlib
import io
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from support import spark

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["support.warm_up"])


def spare_repeated_work():
    """For a process that runs dbt many times."""
    from dbt_common.behavior_flags import BehaviorFlagRendered
    from dbt_common.tests import enable_test_caching

    enable_test_caching()
    # Only to word a warning, each of an adapter's flags reads the source of every frame on pytest's deep stack.
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt.adapters")


def run(folder, *commands, env=None, kill_after=None):
    """The commands share a process, which is killed after `kill_after` nodes. Each leaves target/results_N.json.

    One that starts with `tieout` is that program's, and leaves its status and output there.
    """
    commands = [[*map(str, command), *["--no-use-colors"] * (command[0] != "tieout")] for command in commands]
    with tempfile.NamedTemporaryFile("r") as output:
        process = _CONTEXT.Process(
            target=_run, args=(folder, os.environ | (env or {}), commands, output.name, kill_after)
        )
        # The server is started by the first call, and is not told this process's path.
        with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)):
            process.start()
        process.join()
        return subprocess.CompletedProcess(commands, process.exitcode, output.read(), "")


def _tieout(arguments):
    from tieout.cli.main import main

    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        return {"status": main(arguments), "out": out.getvalue(), "err": err.getvalue()}


def _run(folder, env, commands, output, kill_after):
    from dbt.cli.main import dbtRunner

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    with Path(output).open("w") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    sys.stdout, sys.stderr = (open(stream, "w", buffering=1, closefd=False) for stream in (1, 2))  # noqa: SIM115
    if "PYSPARK_GATEWAY_PORT" in env:
        spark.attach()
    finished = []

    def count(event):
        if event.info.name == "NodeFinished":
            finished.append(event)
            if len(finished) == kill_after:
                os.kill(os.getpid(), signal.SIGKILL)

    for number, command in enumerate(commands):
        if command[0] == "tieout":
            Path(f"target/results_{number}.json").write_text(json.dumps(_tieout(command[1:])))
            continue
        print("\nBUILD")
        outcome = dbtRunner(callbacks=[count] if kill_after else []).invoke(command)
        if outcome.exception:
            raise SystemExit(2)
        if Path("target/run_results.json").exists():
            shutil.copy("target/run_results.json", f"target/results_{number}.json")
    raise SystemExit(0 if outcome.success else 1)
