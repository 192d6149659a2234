"""The recipes in docs/development.md work as they are written."""

import re
import sys
import types

from support.project import ROOT, Project
from tieout.sources import readers

PAGE = (ROOT / "docs/development.md").read_text()


def recipe(title):
    section = PAGE.partition(f"### {title}\n")[2].partition("\n#")[0]
    return re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)


def test_a_kind_of_check(tmp_path):
    file, line = recipe("A kind of check")
    project = Project(tmp_path)
    project.write("dbt_packages/tieout/macros/nulls.sql", file)
    kinds = tmp_path / "dbt_packages/tieout/macros/kinds.sql"
    kinds.write_text(kinds.read_text().replace("'statement': {", f"{line}'statement': {{"))
    project.model("ids", "from (values (1), (null), (3)) as t (id)")
    project.model("gaps", "{{ tieout.nulls(ref('ids'), 'id') }}")
    project.dbt("build")
    assert project.sql("select kind, verdict, rows_checked, discrepancies from tieout_runs") == [
        ("nulls", "differed", 3, 1)
    ]
    assert project.sql("select model, is_current from tieout_status") == [("gaps", True)]


def test_a_file_format(tieout, write, monkeypatch):
    file, line = recipe("A file format")
    module = types.ModuleType("tieout.sources.readers.balances")
    exec(file, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setattr(readers, "FORMATS", readers.FORMATS | eval(f"{{{line}}}", vars(readers)))
    sides = (
        write("a.bal", "4000      12.50\n4010      1.00\n"),
        write("b.csv", "account,amount\n4000,12.50\n4010,2.00\n"),
    )
    assert tieout("diff", *sides, "--key", "account", "--json").json["left"] == {"matched": 1, "different": 1}
