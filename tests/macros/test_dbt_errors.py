"""Mistakes in a project. Each stops its own model, with a message that names the place and the cure."""

import pytest

from support.project import Project, call, ref, table

A, B = ref("a"), ref("b")
EXPORTS = {
    "missing_file": ({"path": "nowhere.csv"}, ["nowhere.csv", "no such file"]),
    "empty_glob": ({"path": "in/*.tsv"}, ["in/*.tsv", "no file matches"]),
    "missing_header": ({"path": "in/other.csv"}, ["in/other.csv", "no column 'id'", "on row 1", "ref, total"]),
    "empty_file": ({"path": "in/empty.csv"}, ["in/empty.csv", "is empty"]),
    "source_option": ({"path": "in/other.csv", "encodng": "cp1252"}, ["'encodng'", "Did you mean 'encoding'"]),
    "url_as_option": ({"url": "postgresql://u:hunter2@127.0.0.1/db"}, ["'url'", "url_env"]),
    "url_as_name": ({"url_env": "postgresql://u:hunter2@127.0.0.1/db", "table": "t"}, ["environment variable"]),
    "failed_control": ({"path": "in/short.csv", "trailer": "END,{rows}"}, ["in/short.csv", "as 3, but the file has 1"]),
}
MODELS = {
    "compare_option": (call("compare", A, B, keys="id"), ["'keys'", "Did you mean 'key'"]),
    "field_option": (
        call("compare", A, B, key="id", fields={"v": {"tolerence": 1}}),
        ["fields.v", "Did you mean 'tolerance'"],
    ),
    "unknown_key": (call("compare", A, B, key="idd"), ["'idd'", "Did you mean 'id'"]),
    "key_not_names": (call("compare", A, B, key=5), ["key is 5"]),
    "reserved_key": (call("compare", A, B, key="field"), ["'field'", "reserved"]),
    "sensitive_key": (call("compare", A, B, key="id", fields={"id": {"sensitive": True}}), ["'id'", "sensitive"]),
    "text_total": (call("compare", A, B, key="id", totals="field"), ["'field'", "cannot be added"]),
    "keyless_tolerance": (call("compare", A, B, fields={"v": {"tolerance": 1}}), ["fields.v.tolerance", "needs a key"]),
    "percent": (call("compare", A, B, key="id", fields={"v": {"relative_tolerance": 1}}), ["is 1", "0.01 for 1%"]),
    "negative_tolerance": (call("compare", A, B, key="id", fields={"v": {"tolerance": -1}}), ["is -1", "from 0 up"]),
    "all_ignored": (call("compare", A, B, ignore=["id", "v", "field"]), ["nothing would be compared"]),
    "check_column": (call("compare", A, B, key="id", checks={"c": "b.vv = a.v"}), ["checks.c", "b.vv"]),
    "check_side": (call("compare", A, B, key="id", checks={"c": "v > 0"}), ["checks.c", "a.v"]),
    "ephemeral_input": (call("compare", ref("fleeting"), B, key="id"), ["fleeting is ephemeral", "view"]),
    "name_for_ref": (call("compare", "'a'", B), ["left input is 'a'", "ref()"]),
    "not_compared": (call("summary", A), ["not made by tieout.compare"]),
    "column_option": (call("normalize", A, columns={"v": {"typ": "text"}}), ["columns.v", "Did you mean 'type'"]),
    "table_column": (
        call("normalize", A, columns={"w": {"from": "feld"}}),
        ["no column 'feld'", "Did you mean 'field'"],
    ),
    "unknown_type": (call("normalize", A, columns={"field": {"type": "intger"}}), ["columns.field.type", "'integer'"]),
    "bare_decimal": (call("normalize", A, columns={"field": {"type": "decimal"}}), ["decimal(18,2)"]),
    "unknown_zone": (
        call("normalize", A, columns={"field": {"type": "timestamp", "timezone": "Berlin"}}),
        ["Europe/Berlin"],
    ),
    "format_without_year": (call("normalize", A, columns={"field": {"type": "date", "format": "%d/%m"}}), ["one year"]),
    "format_on_text": (call("normalize", A, columns={"field": {"format": "%d/%m/%Y"}}), ["does not apply"]),
}
ODD_FILE = "it's \"here\" [1]/amt=9/o'k.csv"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("errors") / "a project's [folder]")
    for name in "ab":
        project.model(name, table({"id": "integer", "v": "integer", "field": "text"}, [[1, 2, "x"]]))
    project.model("fleeting", "{{ config(materialized='ephemeral') }} select 1 as id")
    for name, text in {
        "other": "ref,total\n1,2\n",
        "empty": "",
        "short": "id,v\n1,2\nEND,3\n",
    }.items():
        project.write(f"in/{name}.csv", text)
    for name, (options, _) in EXPORTS.items():
        project.model(name, call("normalize", project.source(name, options), columns={"id": {}}))
    for name, (sql, _) in MODELS.items():
        project.model(name, sql)

    (project.folder / ODD_FILE).parent.mkdir(parents=True)
    (project.folder / ODD_FILE).write_bytes('amt;"Net ""é"" \'x\'"\n1;a\', --\n2;skip\n'.encode("cp1252"))
    source = project.source("odd", {"path": ODD_FILE}, shared={"encoding": "cp1252"})
    columns = {"amt": {}, 'the "net"': {"from": "Net \"é\" 'x'", "map": {"a', --": "b'c\n{{ d }}"}}}
    project.model("odd", call("normalize", source, columns=columns, drop={'isn\'t "real"': "amt = '2' -- a comment"}))
    project.settings["models"] = {"user": {"+meta": {"owner": "finance"}}}
    project.results = project.dbt("build")
    return project


@pytest.mark.parametrize("name", EXPORTS | MODELS)
def test_message(project, name):
    result = project.results[name]
    assert result["status"] == "error"
    for word in [f"{name}: ", *(EXPORTS | MODELS)[name][1]]:
        assert word in result["message"]
    assert "Traceback" not in project.process.stdout


def test_a_misplaced_password_reaches_no_log(project):
    assert "hunter2" not in project.process.stdout + (project.folder / "logs/dbt.log").read_text()


def test_odd_names_stay_text_and_a_tables_options_add_to_its_sources(project):
    assert project.results["odd"]["status"] == "success", project.results["odd"]["message"]
    assert project.sql('select amt, "the ""net""", _file, _row, _reason from odd order by 1') == [
        ("1", "b'c\n{{ d }}", ODD_FILE, 2, None),
        ("2", "skip", ODD_FILE, 3, 'isn\'t "real"'),
    ]
