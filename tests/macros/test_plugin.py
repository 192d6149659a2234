"""What the plugin does for speed. A build without it must be only slower."""

from types import SimpleNamespace

import pytest

from support.project import Project, table
from tieout.macros.installed import Installed

WITHOUT_TEMPLATE_CACHE = """
from dbt.adapters.duckdb.plugins import BasePlugin as Plugin

import tieout.dbt.rendering

tieout.dbt.rendering.jinja = object()
"""


@pytest.mark.parametrize(
    ("plugins", "remembered"),
    [(["tieout.plugin"], "first"), (["without_template_cache", "tieout.plugin"], "first"), ([], "second")],
)
def test_nodes_share_their_memory_only_through_the_plugin(tmp_path, plugins, remembered):
    project = Project(tmp_path)
    project.write("without_template_cache.py", WITHOUT_TEMPLATE_CACHE)
    project.profile["outputs"]["duckdb"] |= {
        "module_paths": [str(tmp_path)],
        "plugins": [{"module": module} for module in plugins],
    }
    for name, before in (("first", "rows__summary"), ("second", "first")):
        once = f"tieout._once('test', 'key', '{name}'.lower)"
        project.model(name, f"select '{{{{ {once} }}}}' as name from {{{{ ref('{before}') }}}} limit 1")
    sides = (table({"id": "integer"}, [[1], [last]]) for last in (2, 3))
    project.reconcile("rows", *sides, results=["summary"], key="id")
    assert {result["status"] for result in project.dbt("build").values()} == {"success"}, project.process.stdout
    assert project.sql("select name from second") == [(remembered,)]
    assert project.sql("select name, verdict from tieout_runs") == [("rows", "differed")]


def test_the_plugin_runs_the_macros_that_the_project_has_installed():
    """They may be of another release than the Python package."""

    def context(answer):
        texts = {
            "outer": "{% macro outer(word) %}{{ return([word, tieout._inner(), this]) }}{% endmacro %}",
            "_inner": f"{{% macro _inner() %}}{answer}{{% endmacro %}}",
        }
        macros = {name: SimpleNamespace(macro=SimpleNamespace(macro_sql=text)) for name, text in texts.items()}
        return {"tieout": macros, "this": f"{answer}'s model"}

    old, new = Installed(context("old")), Installed(context("new"))
    assert (old.outer("a"), new.outer("b")) == (["a", "old", "old's model"], ["b", "new", "new's model"])
    assert not hasattr(old, "compare")


def test_the_packages_macros_run_in_plain_jinja_with_dbts_filters_and_the_projects_do_not(tmp_path):
    """The sandbox refuses so long a range."""
    project = Project(tmp_path)
    macro = "{% macro counted() %}{{ range(200000 if execute else 0) | length | as_number }}{% endmacro %}"
    project.write("dbt_packages/tieout/macros/added.sql", macro)
    project.write("macros/own.sql", macro)
    project.model("ours", "select {{ tieout.counted() }} as n")
    project.model("theirs", "select {{ counted() }} as n")
    results = project.dbt("run")
    assert (results["ours"]["status"], results["theirs"]["status"]) == ("success", "error")
    assert project.sql("select n from ours") == [(200_000,)]
