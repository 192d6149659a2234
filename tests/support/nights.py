"""One reconciliation, night after night, through the real hooks but with no dbt start."""

from types import SimpleNamespace

COLUMNS = 'id varchar, v varchar, n decimal(9, 2), "at" timestamp, _outcome varchar, _reason varchar'


def row(key, v=None, n=1, at="2026-03-01", outcome=None):
    return (key, f"text {key}" if v is None else v, n, at, outcome, outcome and "rule")


def rows(count=40, *, without=(), plus=()):
    """Rows k0, k1 and so on. Those in `plus` take the place of any with their key."""
    replaced = {*without, *(each[0] for each in plus)}
    return [row(f"k{number}") for number in range(count) if f"k{number}" not in replaced] + list(plus)


class Nights:
    def __init__(self, scratch):
        self.scratch, self.macros = scratch, scratch.macros.namespace
        self.options = {"x__compared": {"key": "id", "ignore": "at"}, "x__breaks": {}, "x__plan": {}}
        self.said, self.runs = [], 0
        context = self.macros.context
        context["adapter"].create_schema = lambda _: None
        context["exceptions"]["warn"] = self.said.append
        context.update(
            log=lambda text, info: self.said.append(text) or "", env_var=lambda _, default: default, dbt_version="1"
        )
        scratch.packages["user"] = {"is_root": True, "vars": {}, "macros": {}}
        self.macros._write = scratch.rows
        self.inputs = [scratch.source("a"), scratch.source("b")]

    def seed(self, name, columns, entries):
        self.scratch.rows(f"create or replace table {name} ({columns})")
        for entry in entries:
            self.scratch.rows(f"insert into {name} values ({', '.join('?' * len(entry))})", entry)
        return self.scratch.source(name)

    def read_files(self, left, right):
        """Exports with these texts take the place of the tables a and b."""
        self.options["x__compared"].pop("ignore", None)
        self.inputs = []
        for name, text in (("na", left), ("nb", right)):
            (self.scratch.project / f"{name}.csv").write_text(text)
            source = self.scratch.source(f"{name}_file", {"path": f"{name}.csv"})
            self.inputs.append(self.scratch.build(name, "normalize", source, columns={"id": {}}))

    def run(self, day, left, right, **variables):
        """The breaks, as 'outcome status sightings' by key."""
        for name, entries in (("a", left), ("b", right)):
            if entries is not None:
                self.scratch.rows(f"create or replace table {name} ({COLUMNS})")
                columns = [list(column) for column in zip(*entries, strict=True)] or [[]] * 6
                self.scratch.rows(f"insert into {name} select {', '.join(['unnest(?)'] * 6)}", columns)
        self.runs += 1
        self.said.clear()
        self.scratch.variables.clear()
        self.scratch.variables.update(variables, tieout_as_of=day if isinstance(day, str) else f"2026-03-{day:02}")
        self.macros.context["invocation_id"] = f"run {self.runs}"
        build = self.scratch.build
        compared = build("x__compared", "compare", *self.inputs, **self.options["x__compared"])
        self.summary = build("x__summary", "summary", compared)
        self.breaks = build("x__breaks", "breaks", compared, **self.options["x__breaks"])
        self.planned = build("x__plan", "repair_plan", self.breaks, **self.options["x__plan"])
        self.compared = compared
        self._log()
        found = self.scratch.rows("select id, concat_ws(' ', outcome, status, sightings) from x__breaks order by all")
        return {key: ", ".join(text for other, text in found if other == key) for key, _ in found}

    def _log(self):
        nodes = self.scratch.nodes
        for node in nodes.values():
            node.update(checksum={"checksum": ""}, raw_code="", package_name="user")
        self.macros.context["selected_resources"] = list(nodes)
        self.macros["_start_run"]()
        ran = [SimpleNamespace(node=SimpleNamespace(unique_id=id, compiled_code=""), status="success") for id in nodes]
        self.macros["_log_run"](ran)

    @property
    def plan(self):
        return dict(self.scratch.rows("select id, action from x__plan"))

    @property
    def withheld(self):
        return dict(
            self.scratch.rows(f"select id, reason from {self.scratch.build('x__withheld', 'withheld', self.planned)}")
        )

    @property
    def refusals(self):
        return sorted((found[:4] for found in self.scratch.test("not_refused", self.summary)), key=str)

    @property
    def status(self):
        return self.scratch.rows("select batch, verdict from tieout_status where model = 'x__compared'")[0]

    @property
    def record(self):
        return self.scratch.records("select * from tieout_runs order by run_number desc")[0]
