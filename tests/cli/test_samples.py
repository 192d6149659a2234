"""Public settlement files, and two independent copies of the UCI Online Retail data.

TIEOUT_SAMPLES names their folder.
"""

import csv
import os
from pathlib import Path

import pytest

from support.project import outcomes, query_file, run_dbt

RETAIL = Path(os.environ.get("TIEOUT_SAMPLES", "")).resolve() / "online_retail"
SETTLEMENT = RETAIL.with_name("settlement.tsv")
SETTLEMENT_FILES = (
    list(csv.DictReader(SETTLEMENT.read_text().splitlines(), delimiter="\t")) if SETTLEMENT.is_file() else []
)
SIDES = (RETAIL / "december_2010.parquet", RETAIL / "by_day/*.csv")
KEYED = {"matched": 32_627, "different": 7_998, "duplicate_key": 1_856}
ANSWERS = {
    "whole": ([], {"matched": 34_101, "left_only": 8_380}, {"matched": 34_101, "right_only": 8_380}),
    "trimmed": (["--trim", "Description"], {"matched": 42_481}, {"matched": 42_481}),
    "keyed": (["--key", "InvoiceNo", "--key", "StockCode"], KEYED, KEYED),
}

pytestmark = pytest.mark.skipif(not RETAIL.is_dir(), reason="TIEOUT_SAMPLES is not set")


@pytest.mark.parametrize("name", ANSWERS)
def test_diff(tieout, name):
    flags, left, right = ANSWERS[name]
    counts = tieout("diff", *SIDES, *flags, "--json").json
    assert (counts["left"], counts["right"]) == (left, right)
    assert (counts["fields"], counts["patterns"]) == (
        ({"Description": 7_998}, {"whitespace": 7_998}) if name == "keyed" else ({}, {})
    )


def test_the_flags_that_would_settle_it(tieout):
    said = tieout("diff", *SIDES, *ANSWERS["keyed"][0]).out
    assert "--trim Description --duplicates pair makes all 42,481 rows agree." in said


@pytest.mark.parametrize("sample", SETTLEMENT_FILES, ids=[sample["file"] for sample in SETTLEMENT_FILES])
def test_settlement_file(tieout, sample):
    flags = ("--format", sample["format"], "--encoding", sample["encoding"], "--json")
    reading = tieout("read", SETTLEMENT.parent / sample["file"], *flags).json
    totals = dict(total.split("=") for total in sample["totals"].split(";"))
    assert (reading["records"], reading["totals"], reading["control"]) == (
        int(sample["records"]),
        totals,
        sample["control"],
    )


def test_a_project_made_by_init_and_new(tieout, tmp_path):
    tieout("init", ".")
    for name, (flags, _, _) in ANSWERS.items():
        assert tieout("new", name, *SIDES, *flags).status == 0
    _, results = run_dbt(tmp_path, "build")
    for name, (_, left, right) in ANSWERS.items():
        assert outcomes(
            query_file(tmp_path / "warehouse.duckdb", f"select side, outcome, row_count from {name}__summary")
        ) == {
            "left": left,
            "right": right,
        }
        assert results[f"{name}__conservation"]["status"] == "pass"
