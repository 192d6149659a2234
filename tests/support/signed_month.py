"""A month that the first release signed. To write it again, run this module with that checkout's path."""

import shutil
import subprocess
import sys

import openpyxl

from support.project import BIN, CASES

STORED = CASES / "format_1/month"
MATCH = ("match", "ledger.csv", "bank.csv", "--as-of", "2026-03-31", "--out", "march")
PEOPLE = ("--prepared-by", "preparer", "--approved-by", "controller")
_LEDGER = """Date,Payee,Reference,Amount,Balance
2026-03-02,Ash Joinery,INV-4101,200.00,1200.00
2026-03-03,Oak Haulage,INV-4102,310.00,1510.00
2026-03-09,Yew Printers,INV-4103,120.00,1630.00
2026-03-30,Elm Opticians,7001,-45.00,1585.00
"""
_BANK = """Date,Description,Amount,Balance
2026-03-03,FPI ASH JOINERY,200.00,1200.00
2026-03-05,FPI OAK HAULAGE 4102,307.50,1507.50
2026-03-19,FPI YEW PRINTERS 4103,119.00,1626.50
"""


def _write(release):
    """Of the two suggestions, Oak's is accepted."""

    def run(*arguments):
        subprocess.run([BIN / "tieout", *arguments], cwd=STORED, env={"PYTHONPATH": f"{release}/scripts"})

    shutil.rmtree(STORED, ignore_errors=True)
    STORED.mkdir()
    (STORED / "ledger.csv").write_text(_LEDGER)
    (STORED / "bank.csv").write_text(_BANK)
    run(*MATCH)
    run("review", "march", review := STORED / "review.xlsx")
    book = openpyxl.load_workbook(review)
    book.active["A2"] = "yes"
    book.save(review)
    run("decide", "march", review, *PEOPLE)
    review.unlink()
    run(*MATCH)
    run("sign", "march", *PEOPLE)


if __name__ == "__main__":
    _write(sys.argv[1])
