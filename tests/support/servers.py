"""Real database servers, each in a folder of its own, on a free loopback port."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

PASSWORD = "s3cr@t/pw%9"


@dataclass
class Server:
    scheme: str
    port: int

    def url(self, password=PASSWORD):
        return f"{self.scheme}://tieout:{quote(password, safe='')}@127.0.0.1:{self.port}/tieout"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)]
    found = shutil.which(name, path=os.pathsep.join(folders))
    assert found, f"{name} is not installed. On Debian: apt-get install postgresql mariadb-server"
    return found


@contextmanager
def _home():
    """Neither server runs as root."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="tieout-server-") as folder:
        if user:
            shutil.chown(folder, user)
        yield Path(folder), {"user": user, "cwd": folder}


@contextmanager
def _running(command, ready, folder, how):
    with (folder / "server.log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **how)
    try:
        deadline = time.monotonic() + 120
        while subprocess.run(ready, capture_output=True, **how).returncode:
            assert process.poll() is None and time.monotonic() < deadline, (folder / "server.log").read_text()
            time.sleep(0.2)
        yield
    finally:
        process.terminate()
        process.wait(120)


@contextmanager
def postgres():
    port = free_port()
    with _home() as (folder, how):
        setup = [_program("initdb"), "-D", "data", "-U", "tieout", "-E", "UTF8", "--locale=C", "--no-sync"]
        subprocess.run([*setup, "--auth-local=trust", "--auth-host=scram-sha-256"], check=True, capture_output=True, **how)
        # A zone far from UTC shows any SQL that depends on the session's.
        settings = ["listen_addresses=127.0.0.1", "fsync=off", "timezone=Pacific/Chatham"]
        command = [_program("postgres"), "-D", "data", "-p", str(port), "-k", folder, *(f"--{each}" for each in settings)]
        psql = [_program("psql"), "-h", folder, "-p", str(port), "-U", "tieout", "postgres", "-c"]
        with _running(command, [*psql, "select 1"], folder, how):
            for statement in (f"alter role tieout password '{PASSWORD}'", "create database tieout"):
                subprocess.run([*psql, statement], check=True, capture_output=True, **how)
            yield Server("postgresql", port)


@contextmanager
def mariadb():
    port = free_port()
    with _home() as (folder, how):
        common = ["--no-defaults", f"--datadir={folder}/data"]
        setup = [_program("mariadb-install-db"), *common, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(setup, check=True, capture_output=True, **how)
        network = [f"--socket={folder}/socket", f"--port={port}", "--bind-address=127.0.0.1", "--skip-name-resolve"]
        client = [_program("mariadb"), "--no-defaults", f"--socket={folder}/socket", "-u", "root", "-e"]
        with _running(
            [_program("mariadbd"), *common, *network, "--default-time-zone=+09:00"], [*client, "select 1"], folder, how
        ):
            grant = f"grant all on tieout.* to tieout@'127.0.0.1' identified by '{PASSWORD}'"
            subprocess.run(
                [*client, f"create database tieout character set utf8mb4; {grant}"], check=True, capture_output=True, **how
            )
            yield Server("mysql", port)
