"""A month's folder that the first release wrote carries on."""

import shutil

import openpyxl
import pytest

from support.signed_month import MATCH, PEOPLE, STORED


@pytest.fixture
def march(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    return tmp_path / "march"


def test_the_next_month_starts_from_it(tieout, march, write):
    ledger = write("april.csv", "Date,Payee,Reference,Amount,Balance\n2026-04-20,Fir Foods,,-80.00,1505.00\n")
    bank = (
        "Date,Description,Amount,Balance\n2026-04-06,CHEQUE 007001,-45.00,1581.50\n2026-04-21,FIR FOODS,-80,1501.50\n"
    )
    found = tieout(
        "match", ledger, write("bank.csv", bank), "--as-of", "2026-04-30", "--after", march, "--out", "april"
    )
    assert "go on from" not in found.out and found.err == ""
    assert tieout("sign", "april", *PEOPLE, "--despite", "Yew is asked about the 1.00").status == 0


def test_it_is_matched_again_as_it_was_signed(tieout, march, tmp_path):
    found = tieout(*MATCH, "--json", "--html", "march.html", "--account", "Current").json
    assert (found["changes_since_signing"], found["account"]) == ([], "Current")
    assert "It is as preparer and controller signed it." in found["notes"]
    assert "controller" in (tmp_path / "march.html").read_text()
    assert {path.name: path.read_bytes() for path in march.iterdir()} == {
        path.name: path.read_bytes() for path in (STORED / "march").iterdir()
    }
    tieout("sign", "march", *PEOPLE).fails_with("signed already")


@pytest.mark.parametrize("signature", [None, pytest.param(200, marks=pytest.mark.slow, id="cut")])
def test_unsigned_it_opens_and_is_signed_after_a_new_match(tieout, march, tmp_path, signature):
    path = march / "signed.json"
    path.write_bytes(path.read_bytes()[:signature]) if signature else path.unlink()
    assert "Yew Printers" in tieout("explain", "march", "4").out
    assert tieout("review", "march", "review.xlsx").status == 0
    book = openpyxl.load_workbook(tmp_path / "review.xlsx")
    book.active["A2"] = "yes"
    book.save(tmp_path / "review.xlsx")
    assert "Added 1 decision" in tieout("decide", "march", "review.xlsx", *PEOPLE).out
    tieout("sign", "march", *PEOPLE).fails_with("an earlier tieout", "`tieout match` again")
    assert "Next: tieout sign march" in tieout(*MATCH).out
    assert tieout("sign", "march", *PEOPLE).status == 0
