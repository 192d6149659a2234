"""The macros and the readers each have a grammar of amounts. One table of cases holds them together."""

from decimal import Decimal

import pytest
import yaml

from support.project import CASES
from tieout.base.errors import TieoutError
from tieout.sources.readers import shapes
from tieout.sources.readers.settlement import spellings

AMOUNTS = yaml.safe_load((CASES / "amounts.yml").read_text(encoding="utf-8"))
NUMBERS = [case for case in AMOUNTS if "value" in case]
SHOWING = {None: "", ".": "1,234.50", ",": "1.234,50"}


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: f"{case['text']} {case.get('mark', '')}".strip())


def number(text):
    return text and Decimal(text)


def normalized(scratch, write, texts, mark, **options):
    path = write("a.csv", "id,amount\n" + "".join(f'x,"{text}"\n' for text in texts))
    source = scratch.source("export", {"path": path, **options})
    rows = scratch.build("a", "normalize", source, columns={"amount": {"type": "decimal(18,4)", "decimal_mark": mark}})
    return scratch.rows(f"select amount, _outcome from {rows} order by _row")


@pytest.mark.parametrize("mark", SHOWING)
def test_normalize(scratch, write, mark):
    cases = [case for case in AMOUNTS if case.get("mark") == mark]
    assert normalized(scratch, write, [case["text"] for case in cases], mark) == [
        (Decimal(case["value"]), None) if "value" in case else (None, "rejected") for case in cases
    ]


@each(AMOUNTS)
def test_a_processors_report(case):
    marks = spellings.marks_in(SHOWING[case.get("mark")])
    assert spellings.amount(case["text"], marks) == number(case.get("report", case.get("value")))


@each(NUMBERS)
def test_the_search_for_a_header(case):
    assert shapes.values_in([case["text"]]) == case.get("is_value", True)


@each(NUMBERS)
def test_a_side_files_total_is_taken_whole_or_not_at_all(scratch, write, case):
    write("a.ctl", f"sum={case['text']}\n")
    arguments = scratch, write, [case["value"].replace(".", case.get("mark", "."))], case.get("mark")
    options = {"control_file": "a.ctl", "control": "sum={total:amount}"}
    if case.get("side_file", True):
        assert normalized(*arguments, **options) == [(Decimal(case["value"]), None)]
    else:
        with pytest.raises(TieoutError, match="gives them 0 times"):
            normalized(*arguments, **options)


@pytest.mark.parametrize(
    ("stated", "template"),
    [
        ("17 250 rows", "{total:amount} 250 rows"),
        ("17 250.50", "{total:amount} {total:fee}"),
        ("17.", "{total:amount}"),
    ],
)
def test_what_follows_a_total_is_no_part_of_it(tieout, write, stated, template):
    write("a.ctl", stated)
    flags = "--control-file", "a.ctl", "--control", template, "--json"
    assert tieout("read", write("a.csv", "amount,fee\n17,250.50\n"), *flags).json["control"] == "passed"
