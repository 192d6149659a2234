"""The commands find the warehouse that dbt would."""

import pytest
import yaml

from tieout.base.errors import TieoutError
from tieout.dbt.project import Project, find_project


def profile(**outputs):
    return {"target": "dev", "outputs": {name: {"type": "duckdb", **output} for name, output in outputs.items()}}


@pytest.fixture
def folder(tmp_path, write, monkeypatch):
    write("p/dbt_project.yml", "name: p\nprofile: p\n")
    attempts = {"connect_attempts": "{{ env_var('TRIES', '2') | as_number }}"}
    own = profile(dev={"path": "{{ var('file', 'dev') }}.duckdb", "retries": attempts}, prod={"path": "prod.duckdb"})
    write("p/profiles.yml", yaml.safe_dump({"p": own, "other": profile(dev={"path": "other.duckdb"})}))
    write("elsewhere/profiles.yml", yaml.safe_dump({"p": profile(dev={"path": "elsewhere.duckdb"})}))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "p"


@pytest.mark.parametrize(
    ("variables", "file"),
    [
        ({}, "dev"),
        ({"DBT_TARGET": "prod"}, "prod"),
        ({"DBT_ENGINE_TARGET": "prod", "DBT_TARGET": "dev"}, "prod"),
        ({"DBT_ENGINE_PROFILE": "other"}, "other"),
        ({"DBT_ENGINE_PROFILES_DIR": "elsewhere"}, "elsewhere"),
    ],
)
def test_dbts_variables(folder, monkeypatch, variables, file):
    for name, value in {"DBT_ENGINE_PROJECT_DIR": "p", **variables}.items():
        monkeypatch.setenv(name, value)
    assert Project(find_project(None)).warehouse_path == folder / f"{file}.duckdb"


def test_a_profile_is_rendered_as_dbt_renders_it(folder):
    project = Project(folder, variables="{file: north}")
    assert (project.warehouse_path.name, project.configuration.connect_attempts) == ("north.duckdb", 2)


def test_a_relative_path_starts_where_dbt_was_run(folder, write, capsys):
    write("dev.duckdb", "")
    assert Project(folder).warehouse_path == folder.parent / "dev.duckdb"
    write("p/dev.duckdb", "")
    assert Project(folder).warehouse_path == folder.parent / "dev.duckdb"
    assert f"For the one in {folder}, run this there" in capsys.readouterr().err
    write("dbt_project.yml", "name: another\n")
    assert Project(folder).warehouse_path == folder / "dev.duckdb"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p:\n  password: hunter2\n   oops: [\n", "line 3"),
        (yaml.safe_dump({"p": profile(dev={"path": "{{ env_var('NOT_SET') }}", "user": "hunter2"})}), "NOT_SET"),
        (yaml.safe_dump({"p": profile(prod={})}), "target named 'dev'"),
        (yaml.safe_dump({"p": profile(dev={})}), "no DuckDB file"),
    ],
)
def test_a_bad_profile_is_named_and_not_quoted(folder, write, text, message):
    write("p/profiles.yml", text)
    with pytest.raises(TieoutError, match=message) as raised:
        Project(folder)
    assert "hunter2" not in str(raised.value)
