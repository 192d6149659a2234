"""A column whose cells are all plain is read by a cast. That must give what the long reading gives."""

import pytest

COLUMNS = [
    ({"type": "bigint"}, ["007", "-0", "9223372036854775807", ""], "9223372036854775808"),
    ({"type": "decimal(5,2)"}, ["1.5", "-999.99", "0"], "1.005"),
    ({"type": "decimal(5,2)", "decimal_mark": ","}, ["1,5", "-12"], "1000,00"),
    ({"type": "decimal(5,2)", "negative": "DR", "null_if": ["n/a"]}, ["1.5", "n/a"], "1e9"),
    ({"type": "integer", "map": {"none": 0}, "trim": True}, [" 4 ", "none"], "1_000"),
    ({"type": "double"}, ["0.1", "-12345678.1234567"], "9007199254740993"),
    ({"type": "float"}, ["123456"], "16777217"),
    ({"type": "boolean"}, ["true", "false", ""], "maybe"),
    ({"type": "date"}, ["2024-02-29", "0001-01-01"], "2023-02-29"),
    ({"type": "timestamp"}, ["2026-03-01", "2026-03-01T10:00", "2026-03-01 23:59:59.999999"], "epoch"),
    ({"type": "timestamp", "timezone": "UTC"}, ["2026-03-01T10:00:00Z", "2026-03-01 10:00+00:00"], "2026-02-30"),
    ({"type": "timestamptz"}, ["2026-03-01T10:00:00Z"], "2026-03-01 10:00:00"),
]


@pytest.mark.parametrize(("options", "plain", "unreadable"), COLUMNS)
def test_one_bad_cell_changes_no_other_row(scratch, write, options, plain, unreadable):
    def read(name, cells):
        path = write(f"{name}.csv", "n;x\n" + "".join(f"{n};{cell}\n" for n, cell in enumerate(cells)))
        source = scratch.source(f"{name}_export", {"path": path})
        sql = scratch.compile(name, "normalize", source, columns={"n": {}, "x": options})
        query = f"select x::varchar, typeof(x), _outcome, _reason, _detail from ({sql}) order by _row"
        return scratch.rows(query), "regexp" in sql

    (short, is_long), (long, was_long) = read("clean", plain), read("dirty", [*plain, unreadable])
    assert (is_long, was_long) == (False, True)
    assert short == long[:-1]
    assert long[-1][2] == "rejected"


def test_a_bad_cell_is_no_change_of_code(scratch, write):
    hashes = []
    scratch.packages["user"] = {"is_root": True, "vars": {}, "macros": {}}
    for name, cell in (("clean", "1"), ("dirty", "one")):
        source = scratch.source("export", {"path": write(f"{name}.csv", f"x\n{cell}\n")})
        sql = scratch.compile("a", "normalize", source, columns={"x": {"type": "integer"}})
        node = scratch.nodes["model.a"] | {"checksum": {"checksum": ""}, "raw_code": "", "package_name": "user"}
        for text in (sql, f"select * from ({sql}) where x > 0"):
            hashes.append(scratch.macros.namespace["_code_of"]([node], {"model.a": {"sql": text}})["a"]["sql"])
    assert hashes[0] == hashes[2] != hashes[1] == hashes[3]
