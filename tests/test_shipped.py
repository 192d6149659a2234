"""The checkout's own project."""

import re

import jinja2
import pytest
import yaml

from support.project import RESULTS, ROOT, copy_checkout, query_file, run_dbt
from tieout.scratch import Relation, Scratch


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return copy_checkout(tmp_path_factory.mktemp("checkout"))


def test_compiles_before_anything_is_built(checkout):
    assert run_dbt(checkout, "compile")[0].returncode == 0


def test_the_bad_night_fails_and_still_builds_every_diff_model(checkout):
    process, results = run_dbt(checkout, "build", "--vars", "{tieout_bad_night: true}")
    assert process.returncode == 1
    assert {name for name, result in results.items() if result["status"] not in ("success", "pass", "warn")} == {
        "orders__count_parity"
    }
    assert query_file(checkout / "tieout.duckdb", "select count(*) from orders__left_only") == [(3 + 8,)]


def test_the_default_night_is_green_and_the_command_writes_the_same_sql(checkout):
    process, _ = run_dbt(checkout, "build")
    assert process.returncode == 0
    assert "WARNING" not in process.stdout
    tables = {
        source["name"]: source["tables"][0]
        for source in yaml.safe_load((checkout / "models/orders/orders.yml").read_text())["sources"]
    }
    with Scratch(checkout) as scratch:
        for suffix in ("a", "b", "compared", *RESULTS):
            name = f"orders__{suffix}"
            names = {
                "tieout": {
                    macro: lambda *inputs, macro=macro, name=name, **options: scratch.compile(name, macro, *inputs, **options)
                    for macro in ("normalize", "compare", *RESULTS)
                },
                "ref": Relation,
                "source": lambda source, _: scratch.source(
                    source, {"path": re.sub("{{.*}}", "", tables[source]["config"]["meta"]["tieout"]["path"])}
                ),
            }
            ours = jinja2.Template((checkout / f"models/orders/{name}.sql").read_text()).render(names)
            scratch.rows(f"create view {name} as {ours}")
            theirs = (checkout / f"target/compiled/tieout/models/orders/{name}.sql").read_text()
            assert placeless(ours) == placeless(theirs)


def placeless(sql):
    return re.sub(r"\['[^']*landed/|'[^']*landed/|\"(tieout|scratch)\"\.|model\.(tieout\.)?", "", sql).strip()


def test_every_public_macro_and_argument_is_described():
    sources = "".join(path.read_text() for folder in ("macros", "tests/generic") for path in (ROOT / folder).rglob("*.sql"))
    public = {name for name in re.findall(r"{% macro ([a-z]\w*)\(", sources) if "___" not in name}
    public |= {f"test_{name}" for name in re.findall(r"{% test (\w+)\(", sources)}
    described = [macro for path in (ROOT / "macros").rglob("*.yml") for macro in yaml.safe_load(path.read_text())["macros"]]
    assert {macro["name"] for macro in described} == public
    reference = (ROOT / "docs/reference.md").read_text()
    for macro in described:
        for name in [
            macro["name"].removeprefix("test_"),
            *(argument["name"] for argument in macro["arguments"] if argument["name"] != "model"),
        ]:
            assert f"`{name}" in reference or f"`tieout.{name}" in reference, name


def test_every_dispatch_has_a_default_so_that_any_adapter_parses():
    sources = "".join(path.read_text() for path in (ROOT / "macros").rglob("*.sql"))
    dispatched = set(re.findall(r"adapter\.dispatch\('(\w+)'", sources))
    assert dispatched and dispatched <= set(re.findall(r"macro default__(\w+)", sources))
