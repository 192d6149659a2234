"""Real servers for the tests and the benchmark, each in a folder of its own, on a free loopback port."""

import getpass
import glob
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

PASSWORD = "s3cr@t/pw%9"

Command = Sequence[str | Path]


def free_ports(count: int) -> list[int]:
    with ExitStack() as probes:
        return [probes.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Server:
    def __init__(self, scheme: str, folder: Path, user: str) -> None:
        self.scheme, self.folder = scheme, folder
        (self.port,) = free_ports(1)
        # The databases do not run as root.
        self.user = user if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self._process: subprocess.Popen[bytes] | None = None

    def url(self, password: str = PASSWORD) -> str:
        return f"{self.scheme}://tieout:{quote(password, safe='')}@127.0.0.1:{self.port}" + "/tieout" * (
            self.scheme != "nats"
        )

    def run(self, *command: str | Path, check: bool = True) -> bool:
        return not subprocess.run(command, check=check, capture_output=True, user=self.user, cwd=self.folder).returncode

    def listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def launch(self, command: Command, is_ready: Callable[[], bool]) -> None:
        self._command, self._is_ready = command, is_ready
        self.start()

    def start(self) -> None:
        log = self.folder / "server.log"
        with log.open("a") as output:
            self._process = subprocess.Popen(
                self._command, stdout=output, stderr=output, user=self.user, cwd=self.folder
            )
        deadline = time.monotonic() + 120
        while not self._is_ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(log.read_text())
            time.sleep(0.2)

    def crash(self) -> None:
        # Killed outright, PostgreSQL would leave its workers running.
        self.stop(signal.SIGQUIT if self.scheme == "postgresql" else signal.SIGKILL)

    def stop(self, how: signal.Signals | None = None) -> None:
        if self._process:
            # On SIGTERM, PostgreSQL waits for every client, even one that only the collector would close.
            self._process.send_signal(how or (signal.SIGINT if self.scheme == "postgresql" else signal.SIGTERM))
            self._process.wait(120)


def _program(name: str) -> str:
    folders = [os.environ["PATH"], "/usr/sbin", *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    raise RuntimeError(f"{name} is not installed. .ci/run shows where to get it.")


@contextmanager
def _server(scheme: str, user: str = "nobody") -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="tieout-server-") as folder:
        server = Server(scheme, Path(folder), user)
        try:
            yield server
        finally:
            server.stop()


@contextmanager
def postgres() -> Iterator[Server]:
    with _server("postgresql") as server:
        setup = [_program("initdb"), "-D", "data", "-U", "tieout", "-E", "UTF8", "--locale=C", "--no-sync"]
        server.run(*setup, "--auth-local=trust", "--auth-host=scram-sha-256")
        # A zone far from UTC shows any SQL that depends on the session's.
        settings = ["--listen_addresses=127.0.0.1", "--fsync=off", "--timezone=Pacific/Chatham"]
        psql = [_program("psql"), "-h", str(server.folder), "-p", str(server.port), "-U", "tieout", "postgres", "-c"]
        command: Command = [_program("postgres"), "-D", "data", "-p", str(server.port), "-k", server.folder, *settings]
        server.launch(command, lambda: server.run(*psql, "select 1", check=False))
        server.run(*psql, f"alter role tieout password '{PASSWORD}'")
        server.run(*psql, "create database tieout")
        yield server


@contextmanager
def mariadb(*settings: str, zone: str | None = None) -> Iterator[Server]:
    """With a named `zone`, the server follows that as its system's, and so needs no zone tables."""
    with _server("mysql") as server:
        common, local = ["--no-defaults", f"--datadir={server.folder}/data"], f"--socket={server.folder}/socket"
        server.run(
            _program("mariadb-install-db"), *common, "--auth-root-authentication-method=normal", "--skip-test-db"
        )
        network = [local, f"--port={server.port}", "--bind-address=127.0.0.1", "--skip-name-resolve"]
        client = [_program("mariadb"), "--no-defaults", local, "-u", "root", "-e"]
        command = [_program("mariadbd"), *common, *network, *settings]
        command = ["env", f"TZ={zone}", *command] if zone else [*command, "--default-time-zone=+09:00"]
        server.launch(command, lambda: server.run(*client, "select 1", check=False))
        grant = f"grant all on tieout.* to tieout@'127.0.0.1' identified by '{PASSWORD}'"
        server.run(*client, f"create database tieout character set utf8mb4; {grant}")
        yield server


@contextmanager
def nats() -> Iterator[Server]:
    with _server("nats") as server:
        network = ["--addr", "127.0.0.1", "--port", str(server.port), "--user", "tieout", "--pass", PASSWORD]
        server.launch([_program("nats-server"), "--jetstream", "--store_dir", server.folder, *network], server.listens)
        yield server


@contextmanager
def s3() -> Iterator[Server]:
    """SeaweedFS. The access key is `tieout`, and the secret one PASSWORD."""
    with _server("http") as server:
        keys = [{"accessKey": "tieout", "secretKey": PASSWORD}]
        identity = {"name": "tieout", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (server.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        others = ["master.port", "volume.port", "filer.port"]
        others += [f"{name}.grpc" for name in (*others, "s3.port")]
        ports = [f"-{name}={port}" for name, port in zip(others, free_ports(len(others)), strict=True)]
        network = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-s3.port={server.port}", "-s3.port.iceberg=0", *ports]
        quick = ["-master.telemetry=false", "-master.raftHashicorp", "-master.electionTimeout=1s"]
        small = ["-master.volumeSizeLimitMB=256", "-volume.max=50", "-volume.minFreeSpace=0"]
        # Its own folder may be closed to another user.
        program = shutil.copy(_program("weed"), server.folder)
        server.launch(
            [program, "server", "-dir=.", "-s3", "-s3.config=s3.json", *network, *quick, *small], server.listens
        )
        try:
            yield server
        finally:
            server.crash()


@contextmanager
def sftp() -> Iterator[Server]:
    """OpenSSH, for the key `client` in its folder. Its own key is `host.pub` there."""
    # sshd serves only the user that runs it, and never nobody.
    with _server("sftp", "daemon") as server:
        for key in ("host", "client"):
            server.run(_program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key)
        settings = {
            "ListenAddress": f"127.0.0.1:{server.port}",
            "HostKey": server.folder / "host",
            "AuthorizedKeysFile": server.folder / "client.pub",
            "AllowUsers": server.user or getpass.getuser(),
            "PasswordAuthentication": "no",
            "Subsystem": "sftp internal-sftp",
            "ForceCommand": f"internal-sftp -d {server.folder}",
            "StrictModes": "no",
            "PidFile": "none",
        }
        (server.folder / "sshd_config").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
        server.launch([_program("sshd"), "-D", "-e", "-f", server.folder / "sshd_config"], server.listens)
        yield server


def _trino_home() -> Path:
    """conda-forge's package. Its folder stays off the PATH, as it has a Java and many other programs of its own."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    home = Path(os.environ.get("TIEOUT_TRINO_HOME") or cache / "tieout/trino-server")
    if not (home / "opt/trino-server").is_dir():
        raise RuntimeError(f"Trino is not installed in {home}. .ci/run shows where to get it.")
    return home


def _has_a_node(port: int) -> bool:
    """Trino says that it has started some seconds before it schedules work for its catalogs."""
    from trino import dbapi, exceptions

    with dbapi.connect(host="127.0.0.1", port=port, user="tieout") as connection:
        try:
            for statement in (
                "create schema if not exists iceberg.probe",
                "create table if not exists iceberg.probe.one as select 1 as n",
                "select * from iceberg.probe.one",
            ):
                connection.cursor().execute(statement).fetchall()
        except exceptions.TrinoQueryError:
            return False
    return True


@contextmanager
def trino(memory: str = "3g", *, small: bool = True, hive: bool = False) -> Iterator[Server]:
    """One node with the catalogs `memory` and `iceberg`, and Trino's own limits. It asks for no password.

    `small` tunes it for many queries on a few rows, and `hive` adds a catalog that reads Parquet files in place.
    """
    home = _trino_home()
    with _server("http", getpass.getuser()) as server:
        config = {
            "node.environment": "tieout",
            "node.bind-ip": "127.0.0.1",
            "node.internal-address": "127.0.0.1",
            "http-server.http.port": server.port,
            "http-server.log.enabled": "false",
            "discovery.uri": f"http://127.0.0.1:{server.port}",
            "web-ui.enabled": "false",
        }
        # A zone far from UTC shows any SQL that depends on the server's.
        java = [f"-Xmx{memory}", "-Duser.timezone=Pacific/Chatham", "-Dfile.encoding=UTF-8"]
        java += [
            "-XX:ReservedCodeCacheSize=512m",
            "-Djdk.attach.allowAttachSelf=true",
            "-Djol.skipHotspotSAAttach=true",
        ]
        if small:
            config |= {"task.concurrency": 1, "query.max-history": 10, "query.min-expire-age": "10s"}
            java += ["-XX:TieredStopAtLevel=1", "-XX:+UseParallelGC", "-Xms1g"]
        iceberg = {
            "connector.name": "iceberg",
            "iceberg.catalog.type": "TESTING_FILE_METASTORE",
            "hive.metastore.catalog.dir": (server.folder / "iceberg").as_uri(),
        }
        catalogs: dict[str, Any] = {"memory": {"connector.name": "memory"}, "iceberg": iceberg}
        if hive:
            catalogs["hive"] = {
                "connector.name": "hive",
                "hive.metastore": "file",
                "hive.metastore.catalog.dir": (server.folder / "hive").as_uri(),
                "hive.timestamp-precision": "MICROSECONDS",
                "hive.parquet.time-zone": "UTC",
            }
        files = {"config": config, **{f"catalog/{name}": settings for name, settings in catalogs.items()}}
        for folder in ("etc/catalog", "plugin"):
            (server.folder / folder).mkdir(parents=True)
        for name, settings in files.items():
            lines = [f"{key}={value}\n" for key, value in settings.items()]
            (server.folder / f"etc/{name}.properties").write_text("".join(lines))
        # Loading all of the plugins would take minutes.
        for name in catalogs:
            (server.folder / "plugin" / name).symlink_to(home / "opt/trino-server/plugin" / name)
        main = [
            "-cp",
            f"{home}/opt/trino-server/lib/*",
            "-Dconfig=etc/config.properties",
            "io.trino.server.TrinoServer",
        ]
        log = server.folder / "server.log"
        server.launch(
            ["env", "AWS_EC2_METADATA_DISABLED=true", home / "bin/java", *java, *main],
            lambda: "SERVER STARTED" in log.read_text() and _has_a_node(server.port),
        )
        try:
            yield server
        finally:
            server.crash()
