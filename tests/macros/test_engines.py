"""One dbt project of many cases, built on each engine. Every engine must give the same rows."""

import csv
import fcntl
import functools
import json
import shutil
from decimal import Decimal

import pytest
import yaml

from support.engines import ENGINES_AT_LENGTH, SERVERS_AT_LENGTH, build_in_turn, on_engine, port_of
from support.project import CASES, RESULTS, ROOT, call, outcomes, ref, table

COMPARISONS = [
    case for name in ("compare", "more_compare") for case in yaml.safe_load((CASES / f"{name}.yml").read_text())
]
VALUES = yaml.safe_load((CASES / "values.yml").read_text())
PATTERNS = yaml.safe_load((CASES / "patterns.yml").read_text())
ACCOUNTING = yaml.safe_load((CASES / "accounting.yml").read_text())
WITHOUT_JSON = {"spark": "Spark has no type json", "trino": "Trino's json rounds long numbers"}


def add_comparisons(project, engine):
    for number, case in enumerate(COMPARISONS):
        name = f"case_{number}"
        left, right = (
            table(case["columns"], case["left"]),
            table(case.get("right_columns", case["columns"]), case["right"]),
        )
        if engine in WITHOUT_JSON and "json" in case["columns"].values():
            project.model(f"{name}_text", table(dict.fromkeys(case["columns"], "text"), case["left"]))
            left = right = call(
                "normalize",
                ref(f"{name}_text"),
                columns={key: {"type": type_} for key, type_ in case["columns"].items()},
            )
        project.reconcile(name, left, right, **case["options"])
        project.tests(
            f"{name}__summary",
            **{
                f"{name}__conservation": (
                    "conservation",
                    {"outputs": [ref(f"{name}__{each}") for each in RESULTS[:-1]]},
                )
            },
        )


def add_values(project):
    for number, case in enumerate(VALUES):
        project.model(
            f"values_{number}_text", table({"n": "integer", "cell": "text"}, list(enumerate(case["answers"])))
        )
        columns = {"n": {"type": "integer"}, "v": {"from": "cell", **case["options"]}}
        project.model(f"values_{number}", call("normalize", ref(f"values_{number}_text"), columns=columns))


def add_patterns(project):
    for number, (type_, pairs) in enumerate(PATTERNS.items()):
        sides = [
            table({"id": "integer", "v": type_}, [[n, pair[side]] for n, pair in enumerate(pairs)]) for side in (0, 1)
        ]
        project.reconcile(f"patterns_{number}", *sides, results=["field_diffs"], key="id")


def add_accounting(project):
    for case in ACCOUNTING["ledgers"]:
        name = case["name"]
        for letter, rows in (("a", case["before"]), ("b", case["after"])):
            project.model(f"{name}__{letter}", table({"id": "text", "note": "text", "amount": "decimal(9,2)"}, rows))
        stages = f"[{{'model': ref('{name}__a')}}, dict({case.get('stage', {})!r}, model=ref('{name}__b'))]"
        project.model(f"{name}__ledger", call("stage_ledger", stages, key="id", total="amount"))
        project.model(f"{name}__trail", call("audit_trail", ref(f"{name}__ledger")))
        project.tests(f"{name}__ledger", **{name: ("conservation", {"outputs": [ref(f"{name}__trail")]})})

    roles, batches = ("received", "committed", "quarantined", "dropped"), ACCOUNTING["batches"]
    columns = {"batch": "text", "id": "integer", "why": "text", "is_masked": "boolean"}
    for role in roles:
        entries = [(name, entry) for name, batch in batches.items() for entry in batch.get(role, [])]
        rows = [[name, *(entry if role == "dropped" else [entry, None]), entry == 1] for name, entry in entries]
        project.model(f"{role}_text", table(columns, rows))
    project.model("declared_text", table({"batch": "text", "n": "integer"}, [["sound", 5], ["no_exit", 9]]))
    exits = [ref(f"{role}_text") for role in roles[1:]]
    options = {"key": "id", "batch": "batch", "masked": "is_masked", "reason": "why"}
    project.model("batches", call("dispositions", ref("received_text"), *exits, **options))
    project.model("batches__review", call("unaccounted", ref("batches")))
    project.model("declared", call("dispositions", ref("declared_text"), *exits, count="n", **options))
    project.tests("batches", batches_conserved=("conservation", {"outputs": [ref("batches__review")]}))


def add_currencies(project):
    columns = {"id": "text", "amount": "text", "fee": "text", "ccy": "text"}
    amounts = {"id": {}, "amount": {"type": "decimal(9,2)"}, "fee": {"type": "decimal(9,2)"}, "ccy": {}}
    sides = []
    for letter, sign in (("a", "$"), ("b", "€")):
        rows = [
            ["1", "$1", "1", "USD"],
            ["2", "€2", "2", "USD"],
            ["3", "EUR 4", "4", "GBP"],
            ["4", f"{sign}8", "8", "GBP"],
        ]
        project.model(f"money_{letter}_text", table(columns, rows))
        sides.append(call("normalize", ref(f"money_{letter}_text"), columns=amounts))
    project.reconcile("money", *sides, key="id", totals=["amount", "fee"])
    outputs = [ref(f"money__{each}") for each in RESULTS[:-1]]
    project.tests("money__summary", money__conservation=("conservation", {"outputs": outputs}))
    project.model("money__kept_text", "select * from {{ ref('money__a') }} where id <> '1'")
    stages = "[{'model': ref('money__a')}, {'model': ref('money__kept_text'), 'drop': {'first': \"id = '1'\"}}]"
    project.model("money__ledger", call("stage_ledger", stages, key="id", total="fee"))
    project.tests("money__ledger", money__stages=("conservation", {}))


def add_orders(project, engine):
    """The shipped models as they are: from the files on DuckDB, and from tables of text elsewhere."""
    shutil.copytree(ROOT / "models/orders", project.folder / "models/orders")
    shutil.copytree(ROOT / "exports", project.folder / "exports")
    if engine == "duckdb":
        return
    statements = []
    for source, pattern, separator in (("shop", "orders_*.csv", ";"), ("warehouse", "orders.csv", ",")):
        files = [
            list(csv.reader(path.open(encoding="utf-8"), delimiter=separator))
            for path in sorted((ROOT / "exports/orders" / source).glob(pattern))
        ]
        rows = ", ".join(f"({{{{ tieout._literals({row!r}) }}}})" for file in files for row in file[1:])
        names = f"{{{{ tieout._identifiers({files[0][0]!r}) | join(', ') }}}}"
        statements += [
            f"create schema if not exists {source}",
            f"drop table if exists {source}.orders",
            f"create table {source}.orders as select * from (values {rows}) as loaded ({names})",
        ]
    project.settings["on-run-start"] = [f"{{% if execute %}}{statement}{{% endif %}}" for statement in statements]


@functools.cache
def build(engine, folder, port):
    project = on_engine(folder / engine, engine, port)
    add_comparisons(project, engine)
    add_values(project)
    add_patterns(project)
    add_accounting(project)
    add_currencies(project)
    add_orders(project, engine)
    shutil.copytree(ROOT / "models/circulation", project.folder / "models/circulation")
    skip = "__(a|b|compared|received|committed)$|_text$|^loaded"
    [(project.results, project.tables)] = build_in_turn(project, [{}], skip=skip)
    return project


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("engines")


@pytest.fixture(scope="module", params=ENGINES_AT_LENGTH)
def built(request, folder):
    return build(request.param, folder, port_of(request, request.param))


@pytest.fixture(scope="module")
def on_duckdb(folder, worker_id, tmp_path_factory):
    """Its tables, from the first worker that needs them."""
    own = tmp_path_factory.getbasetemp()
    path = (own if worker_id == "master" else own.parent) / "on_duckdb.json"
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not path.read_text():
            json.dump(build("duckdb", folder, None).tables, file)
    return json.loads(path.read_text())


def rows_of(built, name):
    failures = {
        node: result["message"]
        for node, result in built.results.items()
        if result["status"] == "error" and node.startswith(name.split("__")[0])
    }
    assert name in built.tables, failures or built.process.stdout[-2000:]
    return built.tables[name]


@pytest.mark.parametrize("number", range(len(COMPARISONS)), ids=[case["name"] for case in COMPARISONS])
def test_comparison(built, number):
    case, name = COMPARISONS[number], f"case_{number}"
    if built.target in WITHOUT_JSON and "json" in case["columns"].values():
        assert WITHOUT_JSON[built.target] in built.results[f"{name}__a"]["message"]
    elif "error" in case:
        result = built.results[f"{name}__compared"]
        assert result["status"] == "error"
        assert all(word in result["message"] for word in [f"{name}__compared", *case["error"]]), result["message"]
    else:
        assert (
            outcomes((row["side"], row["outcome"], row["row_count"]) for row in rows_of(built, f"{name}__summary"))
            == case["outcomes"]
        )
        differences = [list(row.values())[:-4] for row in rows_of(built, f"{name}__field_diffs")]
        assert sorted(differences) == sorted([str(cell) for cell in row] for row in case.get("field_diffs", []))
        assert built.results[f"{name}__conservation"]["status"] == "pass", built.results[f"{name}__conservation"][
            "message"
        ]


@pytest.mark.parametrize("number", range(len(VALUES)), ids=[str(case["options"]) for case in VALUES])
def test_values(built, number):
    texts = list(VALUES[number]["answers"])
    rows = rows_of(built, f"values_{number}")
    assert {texts[int(row["n"])]: f"!{row['_reason']}" if row["_outcome"] else row["v"] for row in rows} == VALUES[
        number
    ]["answers"]
    for row in rows:
        if row["_outcome"]:
            assert row["v"] is None
            assert row["_detail"].startswith(f"v: '{texts[int(row['n'])]}' ")


@pytest.mark.parametrize("number", range(len(PATTERNS)), ids=list(PATTERNS))
def test_patterns(built, number):
    pairs = list(PATTERNS.values())[number]
    rows = sorted(rows_of(built, f"patterns_{number}__field_diffs"), key=lambda row: int(row["id"]))
    found = [[*pairs[int(row["id"])][:2], row["pattern"], row["delta"] and Decimal(row["delta"])] for row in rows]
    assert found == [[*pair[:3], pair[3] and Decimal(pair[3])] for pair in pairs]


@pytest.mark.parametrize("case", ACCOUNTING["ledgers"], ids=lambda case: case["name"])
def test_ledger(built, case):
    name = case["name"]
    first, second = sorted(rows_of(built, f"{name}__ledger"), key=lambda row: row["position"])
    figures = [second[column] for column in ("by_rule", "rows_lost", "unexplained", "unexplained_total", "balanced")]
    assert figures == [str(figure).lower() for figure in case["ledger"]]
    assert int(first["key_count"]) == len({row[0] for row in case["before"] if row[0] and row[0].strip()})
    trail = rows_of(built, f"{name}__trail")
    entries = [
        [row[column] for column in ("action", "reason", "id", "field", "old_value", "new_value")] for row in trail
    ]
    assert sorted(map(str, entries)) == sorted(str([*entry, None, None, None][:6]) for entry in case["trail"])
    assert all(json.loads(row["content"])["id"] == row["id"] for row in trail)
    is_balanced = case["ledger"][-1]
    assert built.results[name]["status"] == ("pass" if is_balanced else "fail")
    assert (f"the first unexplained stage is {name}__b." in built.process.stdout) != is_balanced


def test_currencies(built):
    rows = [row for row in rows_of(built, "money__summary") if row["side"] == "left"]
    assert sorted([row[name] for name in ("total_amount", "outcome", "ccy", "currency")] for row in rows) == [
        ["1.00", "matched", "USD", "$"],
        ["2.00", "matched", "USD", "EUR"],
        ["4.00", "matched", "GBP", "EUR"],
        ["8.00", "failed_check", "GBP", "$"],
    ]
    assert {row["position"]: (row["total"], row["total_by_currency"]) for row in rows_of(built, "money__ledger")} == {
        "0": (None, '{"GBP": "12.00", "USD": "3.00"}'),
        "1": (None, '{"GBP": "12.00", "USD": "2.00"}'),
    }
    assert [built.results[test]["status"] for test in ("money__conservation", "money__stages")] == ["pass", "pass"]


def test_dispositions(built):
    batches = {row["batch_id"]: row for row in rows_of(built, "batches")}
    assert list(batches["sound"].values())[1:] == [
        "5",
        "2",
        "1",
        "1",
        "2",
        '{"a \\"test\\"": 1, "twice": 1}',
        "0",
        "0",
        "true",
    ]
    assert [name for name, row in batches.items() if row["balanced"] == "true"] == ["sound"]
    assert [batches[name]["unaccounted"] for name in ("no_exit", "two_exits_hide_none", "never_received")] == [
        "1",
        "0",
        "-1",
    ]
    assert {
        (row["batch_id"], row["id"] and int(row["id"]), row["problem"]) for row in rows_of(built, "batches__review")
    } == {(name, *problem) for name, batch in ACCOUNTING["batches"].items() for problem in batch["problems"]}
    assert (built.results["batches_conserved"]["status"], built.results["batches_conserved"]["failures"]) == ("fail", 1)


def test_dispositions_against_a_declared_count(built):
    batches = {
        row["batch_id"]: (row["unaccounted"], row["problems"], row["balanced"]) for row in rows_of(built, "declared")
    }
    # With no list of what came in, the record that came twice looks like one with two exits.
    assert (batches["no_exit"], batches["sound"]) == (("8", "0", "false"), ("0", "1", "false"))


def test_run_log(built):
    runs = {(run["name"], run["batch_id"]): run for run in built.tables["tieout_runs"]}
    orders = runs["orders", None]
    assert (orders["verdict"], json.loads(orders["counts"])["left"]["matched"]) == ("differed", 279)
    assert json.loads(runs["batches", "sound"]["reasons"]) == {"other": 1, "twice": 1}
    status = {row["model"]: row for row in built.tables["tieout_status"]}["orders__summary"]
    assert (status["is_current"], status["verdict"], 0 <= Decimal(status["age_hours"]) < 1) == (
        "true",
        "differed",
        True,
    )


def test_shipped_orders(built):
    both = {"matched": 279, "different": 9, "failed_check": 2, "duplicate_key": 3, "null_key": 1}
    assert outcomes((row["side"], row["outcome"], row["row_count"]) for row in rows_of(built, "orders__summary")) == {
        "left": both | {"left_only": 3, "rejected": 1, "dropped": 2},
        "right": both | {"right_only": 3, "held": 1},
    }
    statuses = {
        test: built.results[f"orders__{test}"]["status"] for test in ("count_parity", "conservation", "no_differences")
    }
    assert statuses == {"count_parity": "pass", "conservation": "pass", "no_differences": "warn"}


def test_shipped_circulation(built):
    batches = {
        row["batch_id"]: (row["records_in"], row["balanced"]) for row in rows_of(built, "circulation__dispositions")
    }
    assert batches == {"2026-03-30": ("1000", "true"), "2026-03-31": ("48210", "true")}
    assert built.results["circulation__conservation"]["status"] == "pass"


@pytest.mark.servers
@pytest.mark.parametrize("built", SERVERS_AT_LENGTH, indirect=True)
def test_every_row_is_as_on_duckdb(built, on_duckdb):
    assert on_duckdb
    with_json = tuple(
        f"case_{number}__" for number, case in enumerate(COMPARISONS) if "json" in case["columns"].values()
    )
    for name, rows in on_duckdb.items():
        if built.target == "trino":
            # It keeps every column's name in lower case.
            rows = [{column.lower(): cell for column, cell in row.items()} for row in rows]
        if not (built.target in WITHOUT_JSON and name.startswith(with_json)) and not name.startswith("tieout_"):
            assert sorted(map(str, rows_of(built, name))) == sorted(map(str, rows)), name
