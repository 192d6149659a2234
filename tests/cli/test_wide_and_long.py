"""Tables of many columns, and texts of many words."""

import pyarrow as pa
import pyarrow.csv
import pytest

from tieout import diff
from tieout.comparison.options import Comparison
from tieout.comparison.plan import Plan
from tieout.infer.options import Reading
from tieout.infer.side import WIDE


def test_fields_that_share_a_select_keep_their_own_values():
    """One in three differs in the first row, and every other one in the second."""
    kinds = [(int, pa.int64()), (str, pa.string()), (float, pa.float64())]

    def side(*changes):
        columns = {"id": [1, 2]}
        for at in range(150):
            kind, type_ = kinds[at % 5 % 3]
            columns[f"c{at}"] = pa.array([kind(at + 1000 * (every and at % every == 0)) for every in changes], type_)
        return pa.table(columns)

    found = diff(side(0, 0), side(3, 2), "id", sensitive="c6", totals="c0")
    expected = {
        (key, f"c{at}", *(str(kinds[at % 5 % 3][0](value)) if at != 6 else "***" for value in (at, at + 1000)))
        for key, every in ((1, 3), (2, 2))
        for at in range(0, 150, every)
    }
    listed = found.field_diffs.select(["id", "field", "left_value", "right_value"]).to_pylist()
    assert sorted(tuple(row.values()) for row in listed) == sorted(expected)
    assert "c148" in found.html


def test_a_long_text_gives_clues_from_its_start_and_no_cut_word(tieout, write):
    rules = write("rules.yml", "- {name: quoted, find: true}")
    books = "Date,Description,Reference,Amount\n2026-03-02,Sale,INV-4711,10.00\n2026-03-03,Sale,INV-5822,20.00\n"
    # In few words, as only the first 200 are searched for a reference.
    filler = ("x" * 23 + " ") * 83
    cut_in_two = filler + "INV-582299"
    assert cut_in_two[:2000].endswith("INV-5822")
    bank = f"Date,Description,Amount\n2026-03-04,INV-4711{' and so on' * 2000},10.00\n2026-03-05,{cut_in_two},20.00\n"
    found = tieout("match", write("books.csv", books), write("bank.csv", bank), "--rules", rules, "--json").json
    assert found["right"] == {"matched": 1, "open": 1}
    too_late = bank.replace(cut_in_two, f"{filler * 2}INV-5822")
    found = tieout("match", "books.csv", write("bank.csv", too_late), "--rules", rules, "--json").json
    assert found["right"] == {"matched": 1, "open": 1}


SPELLINGS = {
    "whole": ["12", "-7"],
    "plain": ["1.5", "-1234.125"],
    "doubtful": ["1.234", "5.5"],
    "grouped": ["1,234.50", "7.25"],
    "comma": ["1,5", "2.000,25"],
    "signed": ["$1.50", "2.00"],
    "code": ["007", "12"],
    "long": ["1234567890123456", "1"],
    "day": ["2026-03-01", "2026-12-31"],
    "no_day": ["2026-13-45", "2026-12-31"],
    "time": ["2026-03-01 10:00", "2026-03-01T10:00:00.5"],
    "zoned": ["2026-03-01 10:00:00", "2026-03-01 10:00:00+02:00"],
    "fine": ["2026-03-01 10:00:00.1234567", "2026-03-01 10:00:00"],
    "british": ["31/03/2026", "2026-03-01"],
    "empty": ["", ""],
}


@pytest.mark.parametrize("fillers", [0, WIDE])
def test_a_column_gets_the_same_type_however_wide_its_table(scratch, tmp_path, fillers):
    columns = {"id": ["a", "b"], **SPELLINGS, **{f"filler_{at}": ["", ""] for at in range(fillers)}}
    for side in "ab":
        pyarrow.csv.write_csv(pa.table(columns), tmp_path / f"{side}.csv")
    asked = Comparison(Reading("a.csv", "left"), Reading("b.csv", "right"), key=["id"])
    proposed = Plan(scratch, asked, propose=True).columns
    assert proposed["left"] == proposed["right"]
    assert {name: proposed["left"][name] for name in SPELLINGS} == {
        "whole": {"type": "bigint"},
        "plain": {"type": "decimal(18,3)", "decimal_mark": "."},
        "doubtful": {"type": "decimal(18,3)", "decimal_mark": "."},
        "grouped": {"type": "decimal(18,2)", "decimal_mark": "."},
        "comma": {"type": "decimal(18,2)", "decimal_mark": ","},
        "signed": {"type": "decimal(18,2)", "decimal_mark": "."},
        "code": {},
        "long": {},
        "day": {"type": "date"},
        "no_day": {},
        "time": {"type": "timestamp"},
        "zoned": {"type": "timestamptz"},
        "fine": {"type": "timestamp_ns"},
        "british": {"type": "date", "format": "%d/%m/%Y"},
        "empty": {},
    }
