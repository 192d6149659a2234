"""The watcher's log, as `tieout report` and analysts read it."""

import datetime
import json
import re

import duckdb
import openpyxl
import pytest

from support.project import ROOT, run_dbt
from support.watched_shop import ODD, add_orders


def watched(tieout):
    checks = json.loads(tieout("report", "shop", "--json").out)["checks"]
    return next((check for check in checks if check["kind"] == "watch"), None)


@pytest.mark.slow
def test_the_report_follows_findings_until_a_full_build(watch, tieout, shop):
    assert watched(tieout) is None
    watch("shop", ["nowhere"])
    assert watched(tieout)["verdict"] == "unchecked"
    watch("shop", ["matched", "accepted"])
    assert watched(tieout)["verdict"] == "balanced"
    watch("shop", ["left_only", "different", ODD, b"oops"])
    with (shop / "tieout.duckdb.watch/shop.jsonl").open("a") as log:
        log.write('{"event": "cleared", "key": {"id": "diff')
    add_orders(shop, "right", ["left_only"])
    watch("shop", ["left_only"])
    watch("shop", ["different"], "--repair")
    check = watched(tieout)
    assert (check["verdict"], check["reasons"]) == ("differed", {"not_json": 1})
    assert check["counts"]["findings"] == {"accepted": 1, "cleared": 1, "open": 1, "repaired": 1}
    shown = tieout("report", "shop", "--html", "report.html", "--xlsx", "report.xlsx")
    assert "received 9 = 8 checked + 1 set_aside" in shown.out
    assert "odd" in (shop / "report.html").read_text() and "odd" not in shown.out
    assert any(name.endswith(" Findings") for name in openpyxl.load_workbook(shop / "report.xlsx").sheetnames)
    tieout("report", "shop", "--html", "report.html", "--counts-only")
    assert "odd" not in (shop / "report.html").read_text()

    query = re.search(r"```sql\n(.*?)```", (ROOT / "docs/breaks.md").read_text(), re.DOTALL)[1]
    found = duckdb.sql(query.replace("warehouse.duckdb.watch/orders", "tieout.duckdb.watch/shop")).fetchall()
    assert [json.loads(row[0])["id"] for row in found] == [ODD]
    run_dbt(shop, "build", "--select", "+shop__compared")
    assert watched(tieout) is None


@pytest.mark.parametrize(
    ("changes", "minutes_ago", "verdict"),
    [({}, 0, "balanced"), ({}, 6, "stale"), ({"state": "waiting"}, 0, "unchecked"), ({"received": 2}, 0, "broke")],
)
def test_a_watcher_that_is_silent_or_waits_does_not_pass(watch, tieout, shop, changes, minutes_ago, verdict):
    at = datetime.datetime.now(datetime.UTC) - datetime.timedelta(minutes=minutes_ago)
    line = watch("shop", ["matched"]).counts | {"state": "running", "at": f"{at:%F %T.%f}"} | changes
    (shop / "tieout.duckdb.watch/shop.jsonl").write_text(json.dumps(line) + "\n")
    assert watched(tieout)["verdict"] == verdict
