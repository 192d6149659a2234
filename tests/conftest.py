import json
import os
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

import servers
from support import engines, warm
from tieout.cli.main import main
from tieout.warehouse.scratch import Scratch

pytest_plugins = ["support.schedule", "support.watched_shop"]

os.environ["DBT_SEND_ANONYMOUS_USAGE_STATS"] = "false"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status != 2, self.err
        return self.parsed

    @property
    def parsed(self):
        return json.loads(self.out)

    def fails_with(self, *words):
        assert self.status == 2, self.out
        assert "Traceback" not in self.err
        for word in words:
            assert word in self.err


@pytest.fixture(scope="session", autouse=True)
def warm_dbt():
    """For commands that run in this process. The tutorial and the nightly job start dbt as a user's do."""
    warm.spare_repeated_work()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tieout.dbt.project._run_dbt", warm.run)
        yield


@pytest.fixture
def tieout(capsys, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write_file


@pytest.fixture
def scratch(tmp_path):
    with Scratch(tmp_path) as warehouse:
        yield warehouse


@pytest.fixture(scope="module")
def postgres():
    """One for each module: a schema that another left under the role's name would take the place of `public`."""
    with servers.postgres() as server:
        yield server


@pytest.fixture(scope="session")
def spark():
    with engines.spark_server() as server:
        yield server


@pytest.fixture(scope="session")
def trino():
    """TIEOUT_TRINO_PORT names a server on loopback that is running already."""
    if port := os.environ.get("TIEOUT_TRINO_PORT"):
        yield SimpleNamespace(port=int(port))
    else:
        with servers.trino() as server:
            yield server


@pytest.fixture(scope="module")
def mariadb():
    with servers.mariadb() as server:
        yield server
