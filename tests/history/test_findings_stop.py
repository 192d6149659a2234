"""A finding about the inputs stops a pass, a repair and a signature, though the rows that were read agree."""

import openpyxl
import pytest

from support.payments import COLUMNS, Payments, csv
from support.project import call, ref
from support.settlement_files import ADYEN, BATCHES

pytestmark = pytest.mark.slow


def write_book(path):
    book = openpyxl.Workbook()
    for sheet, header, key in [(book.active, ["id", "amount"], 0), (book.create_sheet("April"), ["key", "sum"], 1)]:
        sheet.append(header)
        sheet.append([key, 1])
    book.save(path)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Payments(tmp_path_factory.mktemp("stop"))
    write_book(project.folder / "book.xlsx")
    for name, options in {"sheets": {}, "one_sheet": {"sheet": "Sheet"}}.items():
        sheet = call("normalize", project.source(name, {"path": "book.xlsx", **options}), columns=COLUMNS)
        project.add(name, sheet, files=2)
        project.model(f"{name}__breaks", call("breaks", ref(f"{name}__compared"), confirm_after=1))
        project.model(f"{name}__plan", call("repair_plan", ref(f"{name}__breaks"), max_deletes=9))

    project.model("euros", project.export("euros", "a"))
    project.add("signs", right=f"select id, amount from {{{{ {ref('euros')} }}}}")
    project.write("signs/a/0.csv", csv((0, "$1.00")))
    project.write("euros/a/0.csv", csv((0, "€1.00")))

    project.write("adyen.csv", ADYEN + BATCHES[7] + BATCHES[9])
    project.model("entries", call("entries", project.source("adyen", {"path": "adyen.csv", "format": "adyen"})))
    project.model("gaps", call("gaps", ref("entries")))
    project.tests("gaps", no_gaps=("no_gaps", {}))
    count = f"select '0' as id, count(*) as amount from {{{{ {ref('entries')} }}}}"
    project.add("batches", count, count)
    project.build(batch="2026-12-31")
    return project


def test_a_row_that_may_be_on_the_unread_sheet_is_not_deleted(project):
    assert [project.sql(f"select id from {name}__plan") for name in ("sheets", "one_sheet")] == [[], [("1",)]]


@pytest.mark.parametrize(
    ("name", "verdict", "code"), [("signs", "unchecked", "currencies"), ("batches", "differed", "gap")]
)
def test_equal_rows_do_not_pass(project, name, verdict, code):
    check = project.report()[name]
    assert (check["verdict"], [finding["code"] for finding in check["findings"]]) == (verdict, [code])


def test_a_month_with_an_unread_file_is_not_signed(tieout, write):
    write("ledger/a.csv", "Date,Payee,Amount\n2026-03-02,Ash Joinery,200.00\n")
    write("ledger/b.csv.part", "Date,Payee,Amount\n2026-03-09,Oak Haulage,3")
    bank = write("bank.csv", "Date,Description,Amount,Balance\n2026-03-03,FPI ASH JOINERY,200.00,1200.00\n")
    flags = ["--left-closing", "1200.00", "--as-of", "2026-03-31", "--out", "march"]
    assert tieout("match", "ledger/*.csv", bank, *flags).status == 2
    tieout("sign", "march", "--prepared-by", "preparer", "--approved-by", "controller").fails_with(
        "unchecked", "b.csv.part"
    )
