"""Tables of many columns, and texts of many words."""

import pyarrow as pa

from tieout import diff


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
