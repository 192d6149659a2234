"""Random sequences of changes and builds of `agrees`, `match` and `--all-tables`.

A pass must be true by a check of our own, and the command, dbt's tests and the report must say the same. Set
TIEOUT_SEED to try another sequence.
"""

import os
import random
import sqlite3
from contextlib import closing

import pytest

from support.payments import Payments
from support.project import ref

pytestmark = pytest.mark.slow

SEED = int(os.environ.get("TIEOUT_SEED", "1"))
STEPS = ["build"] * 4 + ["test", "test", "run and test", "part", "empty"]
_GAINS = "alter table t add n; update t set n = "
MOVES = [
    ("update t set v = 'x'", "update t set v = 'x'"),
    ("update t set v = 'x'", ""),
    (f"{_GAINS} 1", f"{_GAINS} 1"),
    (f"{_GAINS} 1", f"{_GAINS} 2"),
    (f"{_GAINS} null", ""),
    ("alter table t drop w", "alter table t drop w"),
    ("alter table t drop w", ""),
    ("create table u (id)", ""),
]


class Copy:
    """A table made by a macro and a var, against a seed."""

    name, part = "copy", "copy_model"

    def __init__(self, project):
        self.project, self.state = project, {"macro": 1, "var": 1, "seed": 2}
        project.model(
            "copy_model", "{{ config(materialized='table') }} select 1 as id, {{ n() }} + {{ var('n') }} as n"
        )
        project.tests("copy_model", copy=("agrees", {"compare_model": ref("copy_seed"), "key": "id"}))
        self.write()

    def change(self, dice):
        self.state[dice.choice(list(self.state))] += 1
        if dice.random() < 0.5:
            self.state["seed"] = self.state["macro"] + self.state["var"]
        self.write()

    def write(self):
        self.project.write("macros/n.sql", f"{{% macro n() %}}{self.state['macro']}{{% endmacro %}}")
        self.project.write("seeds/copy_seed.csv", f"id,n\n1,{self.state['seed']}\n")
        self.project.settings["vars"] = {"n": self.state["var"]}

    def code(self):
        return dict(self.state)

    def agrees(self):
        return self.state["macro"] + self.state["var"] == self.state["seed"]

    def command(self):
        return None


class Cash:
    """A bank account in which every row has its partner, so that only the stated balance can be wrong."""

    name, part = "cash", "cash__statement"

    def __init__(self, project, tieout):
        self.project, self.tieout, self.amounts, self.closing = project, tieout, [200], 1200
        self.write()
        assert tieout("new", "cash", *self.flags()).status == 0

    def flags(self):
        return ["ledger.csv", "bank.csv", "--left-closing", f"{self.closing}.00", "--as-of", "2026-03-10", "--match"]

    def change(self, dice):
        self.amounts += [dice.randrange(300, 9000)] * dice.randrange(2)
        closing = 1000 + sum(self.amounts) + dice.choice([0, 0, 50])
        self.project.edit("cash/cash__matched", f"{self.closing}.00", f"{closing}.00")
        self.closing = closing
        self.write()

    def write(self):
        rows = [f"2026-03-02,Ash Joinery,{amount}.00" for amount in self.amounts]
        lines = [f"{row},{1000 + sum(self.amounts[:number])}.00" for number, row in enumerate(rows, 1)]
        self.project.write("ledger.csv", "\n".join(["Date,Payee,Amount", *rows, ""]))
        self.project.write("bank.csv", "\n".join(["Date,Description,Amount,Balance", *lines, ""]))

    def code(self):
        return self.closing

    def agrees(self):
        return self.closing == 1000 + sum(self.amounts)

    def command(self):
        return self.tieout("match", *self.flags()[:-1]).status == 0


class Move:
    """Two databases whose rows, columns and tables come and go."""

    def __init__(self, project, tieout, name):
        self.project, self.tieout, self.name, self.part = project, tieout, name, f"{name}_t__compared"
        self.files, self.deck = [f"{name}_old.db", f"{name}_new.db"], []
        self.reset()
        assert tieout("new", name, *self.files, "--all-tables").status == 0

    def run(self, file, script=""):
        with closing(sqlite3.connect(self.project.folder / file)) as database:
            database.executescript(script)
            return list(database.iterdump())

    def reset(self):
        for file in self.files:
            (self.project.folder / file).unlink(missing_ok=True)
            self.run(file, "create table t (id integer primary key, v, w); insert into t values (1, 'a', 'b')")

    def change(self, dice):
        self.reset()
        self.deck = self.deck or dice.sample(MOVES, len(MOVES))
        for file, script in zip(self.files, dice.sample(self.deck.pop(), 2), strict=True):
            self.run(file, script)

    def code(self):
        return None

    def agrees(self):
        return self.run(self.files[0]) == self.run(self.files[1])

    def command(self):
        return self.tieout("diff", *self.files, "--all-tables").status == 0


def test_a_pass_is_true_and_everyone_says_the_same(tmp_path, tieout):
    dice, project = random.Random(SEED), Payments(tmp_path)
    project.save()
    machines = [Copy(project), Cash(project, tieout), *(Move(project, tieout, f"move{n}") for n in range(3))]
    built, said = {}, set()
    for number, step in enumerate(["build", *dice.sample(STEPS, len(STEPS))]):
        for machine in machines if number else ():
            machine.change(dice)
        print(number, step, [(machine.name, machine.agrees()) for machine in machines])
        if step == "run and test":
            project.build(command="seed")
            project.build(command="run")
        if step == "empty":
            project.dbt("build", "--empty")
            results = {}
        else:
            selection = [machine.part for machine in machines if step == "part"]
            results = project.build(*selection, command="test" if step.endswith("test") else "build").results
        report = project.report()
        for machine in machines:
            is_whole = step in ("build", "run and test")
            built[machine] = (machine.code(), machine.agrees()) if is_whole else built[machine]
            verdicts = {check["verdict"] for name, check in report.items() if name.startswith(machine.name)}
            tests = {
                result["status"]
                for name, result in results.items()
                if result["unique_id"].startswith("test.") and machine.name in name
            }
            is_balanced = verdicts == {"balanced"}
            said |= verdicts
            assert machine.command() in (None, machine.agrees())
            if is_whole:
                assert is_balanced == (tests == {"pass"}) == machine.agrees(), machine.name
            elif step == "test":
                assert is_balanced == (tests == {"pass"}), machine.name
                assert not is_balanced or built[machine] in ((machine.code(), True), "partly"), machine.name
            elif step == "empty":
                assert not is_balanced, machine.name
                built[machine] = None
            else:
                assert not (is_balanced and "fail" in tests), machine.name
                built[machine] = "partly"
    assert said >= {"balanced", "differed", "stale"}
