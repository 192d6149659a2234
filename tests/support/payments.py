"""Small reconciliations of files, many to a project, and their verdicts as each reader sees them."""

import contextlib
import io
import json
import os
from dataclasses import dataclass
from types import SimpleNamespace

from support import warm
from support.project import Project, call, query_file, results_in
from tieout.cli.main import main

COLUMNS = {"id": {}, "amount": {"type": "decimal(9,2)"}}


def csv(*rows):
    return "id,amount\n" + "".join(f"{key},{amount}\n" for key, amount in rows)


@dataclass
class Build:
    status: int
    out: str
    results: dict

    def statuses(self, *names):
        return [self.results[name]["status"] for name in names]


class Payments(Project):
    def __init__(self, folder):
        super().__init__(folder)
        self._saved = None

    def save(self):
        """Only what has changed, as dbt parses a touched file again."""
        state = repr([self.settings, self.profile, self.properties])
        if state != self._saved:
            super().save()
        self._saved = state

    def rewrite(self, name, text):
        """With its old time."""
        before = (self.folder / name).stat()
        self.write(name, text)
        os.utime(self.folder / name, ns=(before.st_atime_ns, before.st_mtime_ns))

    def export(self, name, side, files=1):
        for number in range(files):
            self.write(f"{name}/{side}/{number}.csv", csv((number, "1.00")))
        return call("normalize", self.source(f"{name}_{side}", {"path": f"{name}/{side}/*.csv"}), columns=COLUMNS)

    def add(self, name, left=None, right=None, *, files=1, results=("summary",), **options):
        sides = [left or self.export(name, "a", files), right or self.export(name, "b", files)]
        self.reconcile(name, *sides, results=results, **{"key": "id"} | options)
        self.tests(f"{name}__summary", **{name: ("no_differences", {})})

    def edit(self, model, old, new):
        path = self.folder / f"models/{model}.sql"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def build(self, *selection, batch="2026-03-10", command="build", kill_after=None, **variables):
        arguments = [
            "--vars",
            json.dumps({"tieout_as_of": batch, **variables}),
            *(["--select", *selection] if selection else []),
        ]
        self.save()
        results = self.folder / "target/run_results.json"
        results.unlink(missing_ok=True)
        process = warm.run(self.folder, [command, *arguments], kill_after=kill_after)
        return Build(process.returncode, process.stdout, results_in(results) if results.exists() else {})

    def report(self, *arguments):
        with contextlib.redirect_stdout(io.StringIO()) as out:
            main(["report", "--json", "--project-dir", str(self.folder), *arguments])
        return {check["name"]: check for check in json.loads(out.getvalue())["checks"]}

    def status(self, file="tieout.duckdb"):
        query = "select name, verdict, bool_and(is_current) from tieout_status group by all"
        return {name: (verdict, is_current) for name, verdict, is_current in query_file(self.folder / file, query)}

    def look(self, build=None):
        return SimpleNamespace(
            build=build, report=self.report(), status=self.status(), published=self.status("tieout.results.duckdb")
        )
