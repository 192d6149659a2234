"""`tieout verify`: is the run log whole, and does a run give the same results when it is built again?"""

import json
from argparse import Namespace
from typing import Any

from tieout.base.terminal import counted, show
from tieout.cli.project import project_of
from tieout.runlog import chain
from tieout.verify.runs import verify


def run(arguments: Namespace) -> int:
    project = project_of(arguments)
    findings = verify(project, arguments.run)
    if arguments.json:
        print(json.dumps(findings))
    else:
        _show_chain(chain.path_beside(project.warehouse_path).name, findings["chain"])
        _show_checks(findings["checks"])
    return 0 if findings["agrees"] else 1


def _show_chain(file: str, log: dict[str, Any] | None) -> None:
    if log is None:
        show("Not checked: the log itself, which has a chain only on DuckDB. Nothing was built again.")
    elif log["problems"]:
        show("\n".join(f"{file}: {problem}" for problem in log["problems"]))
    else:
        show(
            f"{file}: the chain of {counted(log['records'], 'record')} is whole. "
            f"Its last line has the SHA-256 {log['head']}."
        )


def _show_checks(checks: list[dict[str, Any]]) -> None:
    for check in checks:
        show(f"{check['name']}: " + ("the results agree." if check["agrees"] else "the results do NOT agree."))
        for change in check["changed"]:
            show(f"  {change}")
