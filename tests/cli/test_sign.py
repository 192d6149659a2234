"""`tieout sign` signs one whole, current match, and refuses what looks like a mistake."""

import contextlib
import errno
import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest
import yaml

from support.project import BIN, Project, run_dbt
from tieout.cli.main import main

PEOPLE = ("--prepared-by", "preparer", "--approved-by", "controller")
DESPITE = (*PEOPLE, "--despite", "It was checked by phone")
JANUARY = [("01-03", "Ash Joinery", 840), ("01-20", "Oak Haulage", -500)]
FEBRUARY = [("02-05", "Elm Opticians", 70), ("02-20", "Oak Haulage", -300)]
MATCH = (
    *("match", "books.csv", "bank/*.csv", "--as-of", "2026-02-28", "--after", "jan", "--out", "feb"),
    *("--accounts", "accounts.csv", "--rules", "rules.yml", "--decisions", "decided.csv"),
)


def export(rows, opening=1000):
    lines = ["Date,Description,Amount,Balance"]
    for day, name, amount in rows:
        opening += amount
        lines.append(f"2026-{day},{name},{amount:.2f},{opening:.2f}")
    return "\n".join(lines) + "\n"


def write_month(books, bank, opening=1000, names=("books.csv", "bank.csv")):
    """The two sides spell their rows apart, as the same file twice is refused."""
    for name, text in zip(names, (export(books, opening), export(bank, opening).upper()), strict=True):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text.replace("Description", "Payee"))
    return names


def append(path, text="\n"):
    with open(path, "a") as file:
        file.write(text)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def matched(tmp_path_factory):
    """A signed January, and a February that reads every kind of input."""
    folder = tmp_path_factory.mktemp("months")
    with contextlib.chdir(folder):
        january = write_month(JANUARY, JANUARY, names=("books_jan.csv", "bank_jan.csv"))
        main(["match", *january, "--as-of", "2026-01-31", "--out", "jan", "--company", "Fir Ltd", "--account", "Main"])
        assert main(["sign", "jan", *PEOPLE]) == 0
        write_month(FEBRUARY, FEBRUARY, 1340, ("books.csv", "bank/a.csv"))
        Path("accounts.csv").write_text("line,account\nfees,7900\n")
        Path("rules.yml").write_text("- {name: amount, within: 3 days}\n")
        Path("decided.csv").write_text(
            "action,left_id,left_amount,right_id,right_amount,reason,prepared_by,approved_by,decided_on\n"
        )
        assert main(MATCH) == 0
    return folder


@pytest.fixture
def months(matched, tieout, tmp_path, capsys):
    shutil.copytree(matched, tmp_path, dirs_exist_ok=True)
    capsys.readouterr()


@pytest.mark.parametrize(
    ("change", "path", "words"),
    [
        (append, "books.csv", "books.csv has changed"),
        (os.remove, "books.csv", "books.csv is gone"),
        (append, "bank/a.csv", "bank/a.csv has changed"),
        (append, "bank/b.csv", "bank/b.csv is new"),
        (shutil.rmtree, "bank", "bank/a.csv is gone"),
        (append, "accounts.csv", "accounts.csv has changed"),
        (append, "rules.yml", "rules.yml has changed"),
        (os.remove, "decided.csv", "decided.csv is gone"),
        (append, "feb/decisions.csv", "feb/decisions.csv is new"),
        (append, "jan/closing.parquet", "jan/closing.parquet has changed"),
        (append, "jan/journal.csv", "journal.csv changed after the month was signed"),
        (shutil.rmtree, "jan", "jan/closing.parquet is gone"),
        (append, "feb/statement.csv", "statement.csv has changed"),
        (append, "feb/matched.parquet", "matched.parquet has changed"),
        (os.remove, "feb/matched.parquet", "matched.parquet is gone"),
        (os.remove, "feb/journal.parquet", "journal.parquet is gone"),
        (os.remove, "feb/matched.json", "is not whole"),
    ],
)
def test_no_reason_overrides_a_changed_input_or_result(tieout, months, change, path, words):
    change(path)
    tieout("sign", "feb", *DESPITE).fails_with(words)
    assert not Path("feb/signed.json").exists()


@pytest.mark.parametrize("folder", [".", "feb"])
def test_a_month_is_signed_from_anywhere_with_the_names_that_it_carried(tieout, months, monkeypatch, tmp_path, folder):
    monkeypatch.chdir(folder)
    assert tieout("sign", os.path.relpath(tmp_path / "feb"), *PEOPLE).status == 0
    signature = json.loads((tmp_path / "feb/signed.json").read_text())
    assert [signature[name] for name in ("company", "account", "despite", "overridden")] == [
        "Fir Ltd",
        "Main",
        None,
        [],
    ]
    tieout("sign", tmp_path / "feb", *PEOPLE).fails_with("signed already")


def test_a_folder_may_move_without_its_exports(tieout, tmp_path):
    with zipfile.ZipFile("bank.zip", "w") as archive:
        archive.write(write_month(JANUARY, JANUARY)[1])
    assert tieout("match", tmp_path / "books.csv", "bank.zip/*.csv", "--out", "jan").status == 0
    os.renames("jan", "filed/2026/01")
    append("filed/2026/01/decisions.csv")
    tieout("sign", "filed/2026/01", *PEOPLE).fails_with("tieout: filed/2026/01/decisions.csv is new since")
    os.remove("filed/2026/01/decisions.csv")
    assert tieout("sign", "filed/2026/01", *PEOPLE).status == 0


def test_a_table_is_read_again(tieout):
    def run(*statement):
        with contextlib.closing(sqlite3.connect("books.sqlite")) as database, database:
            database.execute(*statement)

    run("create table cash (date text, payee text, amount text)")
    for day, name, amount in JANUARY:
        run("insert into cash values (?, ?, ?)", (f"2026-{day}", name, amount))
    _, bank = write_month(JANUARY, JANUARY)
    tieout("match", "books.sqlite", bank, "--left-table", "cash", "--left-closing", "1340", "--out", "jan")
    run("update cash set amount = amount || '1'")
    tieout("sign", "jan", *PEOPLE).fails_with("cash in", "has changed")
    run("update cash set amount = rtrim(amount, '1')")
    assert tieout("sign", "jan", *PEOPLE).status == 0


def test_nothing_trusts_a_folder_whose_last_match_failed(tieout, months):
    Path("feb/notes.txt").write_text("mine")
    tieout(*MATCH, "--left-date", "Nothing").fails_with("Nothing")
    for command in (
        ("sign", "feb", *DESPITE),
        ("review", "feb", "review.xlsx"),
        ("decide", "feb", "review.xlsx", *PEOPLE),
        ("match", "books.csv", "bank/a.csv", "--after", "feb"),
    ):
        tieout(*command).fails_with("the last match into feb failed")
    assert tieout(*MATCH, "--account", "main ").out.endswith("Next: tieout sign feb.\n")
    assert tieout("sign", "feb", *PEOPLE).status == 0
    assert Path("feb/notes.txt").read_text() == "mine"


def test_a_signature_is_whole_or_not_there(tieout, months, monkeypatch):
    def fill_up(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents("feb")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_up)
        tieout("sign", "feb", *PEOPLE).fails_with("signed.json could not be written", "No space")
    assert contents("feb") == before
    Path("feb/signed.json").write_text('{\n  "as_of": oops\n}\n')
    tieout("sign", "feb", *PEOPLE).fails_with("signed.json cannot be read")
    Path("feb/signed.json").write_text('{\n  "format_version": 1,\n  "as_')
    assert tieout("sign", "feb", *PEOPLE).status == 0


@pytest.mark.slow
@pytest.mark.parametrize("renames", [1, 2, 3, 9, 15])
def test_a_match_is_killed_between_two_of_its_files(tieout, months, renames):
    script = f"""
import os, signal, sys
from tieout.cli.main import main
left = [{renames}]
def kill(event, arguments):
    if event == "os.rename" and os.path.basename(os.path.dirname(arguments[1])) == "feb":
        left[0] -= 1
        left[0] < 0 and os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
main(sys.argv[1:])
"""
    assert subprocess.run([sys.executable, "-c", script, *MATCH]).returncode == -signal.SIGKILL
    tieout("sign", "feb", *DESPITE).fails_with("has not finished")
    assert tieout(*MATCH, "--json").json["account"] == "Main"
    assert tieout("sign", "feb", *PEOPLE).status == 0
    assert list(Path("feb").glob(".*")) == []


@pytest.mark.slow
def test_files_that_cannot_grow_leave_the_folder_as_it_was(tieout, months):
    def run(size, *arguments):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        return subprocess.run([BIN / "tieout", *arguments], preexec_fn=limit, capture_output=True).returncode

    before = contents("feb")
    assert (run(900, "sign", "feb", *PEOPLE), contents("feb")) == (2, before)
    assert (run(900, *MATCH, "--out", "new"), Path("new").exists()) == (2, False)
    assert run(900, *MATCH) == 2
    assert sorted(contents("feb").values()) == sorted(before.values())
    tieout("sign", "feb", *PEOPLE).fails_with("failed")


@pytest.mark.parametrize(
    ("last_day", "flags", "is_signed"), [(22, (), False), (22, ("--right-closing", "1253"), True), (27, (), True)]
)
def test_a_busy_account_that_stops_early_needs_its_closing_balance(tieout, last_day, flags, is_signed):
    rows = [(f"03-{day:02}", "Ash Joinery", day) for day in range(1, 32)]
    assert tieout("match", *write_month(rows, rows[:last_day]), "--as-of", "2026-03-31", "--out", "mar", *flags).out
    signing = tieout("sign", "mar", *PEOPLE)
    if is_signed:
        assert signing.status == 0, signing.err
    else:
        signing.fails_with("rows stop on 2026-03-22", "--right-closing", "--despite")


def test_decisions_as_a_spreadsheet_saves_them(tieout):
    files = write_month([("03-02", "Ash", 310), ("03-20", "Yew", 5)], [("03-03", "Elm", 300), ("03-20", "Yew", 5)])
    command = ("match", *files, "--as-of", "2026-03-31", "--decisions", "decided.csv")
    header = "action,left_id,left_amount,right_id,right_amount,reason,prepared_by,approved_by,decided_on,as_of\n"
    for as_of, decided_on in (("3/31/2026", "2026-04-01"), ("31/3/2026", "2026-01-04")):
        Path("decided.csv").write_text(f"{header}write_off,2,310,2,300,Short,one,other,4/1/2026,{as_of}\n")
        assert tieout(*command, "--out", decided_on).status != 2
        assert "write_off" in Path(decided_on, "matches.csv").read_text()
    Path("decided.csv").write_text(f"{header}write_off,2,310,2,300,Short,one,other,4/1/2026,\n")
    tieout(*command).fails_with("decided.csv", "decided_on", "as 2026-03-31")


def test_every_doubt_is_named_and_a_reason_overrides_them(tieout, months):
    os.remove("jan/signed.json")
    books = [("03-02", "Ash Joinery INV-4102", 310), ("03-03", "Yew Printers", -20)]
    files = write_month(books, [("03-03", "Ash Joinery 4102", 307.5)], 2000)
    command = ("match", *files, "--as-of", "2026-04-30", "--after", "jan", "--out", "apr", "--account", "Savings")
    printed = tieout(*command).out
    assert "tieout sign" not in printed and "Next: tieout review apr" in printed
    doubts = [
        "Little has matched: 0 of 2",
        "no row in the second half of the period, from 2026-03-17 to 2026-04-30",
        "the bank opens at 2000.00, and it closed at 1340.00",
        "no row between 2026-01-31 and 2026-03-03",
        "jan is not signed",
        "'Main', and this of 'Savings'",
        "best suggestion has no answer: 1",
    ]
    tieout("sign", "apr", *PEOPLE).fails_with(*doubts, "--despite REASON")
    tieout("sign", "apr", *PEOPLE, "--despite", " ").fails_with("needs a reason")
    printed = tieout("sign", "apr", *DESPITE).out
    signature = json.loads(Path("apr/signed.json").read_text())
    assert signature["despite"] == DESPITE[-1] and DESPITE[-1] in printed
    assert all(doubt in printed and doubt in " ".join(signature["overridden"]) for doubt in doubts)


@pytest.mark.slow
def test_a_month_is_signed_once_the_last_is_and_its_suggestion_is_answered(tieout, months):
    os.remove("jan/signed.json")
    files = write_month([*FEBRUARY, ("02-21", "Yew INV-4102", 310)], [*FEBRUARY, ("02-22", "Yew 4102", 307.5)], 1340)
    command = ("match", *files, "--as-of", "2026-02-28", "--after", "jan", "--out", "feb")
    tieout(*command)
    tieout("review", "feb", "review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    book.active["A2"] = "no"
    book.save("review.xlsx")
    tieout("decide", "feb", "review.xlsx", *PEOPLE)
    assert "unanswered" not in tieout(*command).out
    tieout("sign", "feb", *PEOPLE).fails_with("jan is not signed")
    assert [tieout("sign", month, *PEOPLE).status for month in ("jan", "feb")] == [0, 0]
    assert tieout(*command, "--account", "Other", "--json").json["changes_since_signing"] == [
        "the account was Main and is Other"
    ]


@pytest.mark.parametrize(
    ("flags", "words"), [((), "--right-closing"), (("--left-closing", "340", "--right-closing", "341"), "does not tie")]
)
def test_no_reason_overrides_a_statement_that_is_missing_or_does_not_tie(tieout, flags, words):
    for name in write_month(JANUARY, JANUARY):
        Path(name).write_text("".join(line.rpartition(",")[0] + "\n" for line in Path(name).read_text().splitlines()))
    assert "tieout sign" not in tieout("match", "books.csv", "bank.csv", "--out", "jan", *flags).out
    tieout("sign", "jan", *DESPITE).fails_with(words)


@pytest.mark.slow
def test_a_project(tieout, tmp_path, monkeypatch):
    def build(day):
        return run_dbt(tmp_path, "build", "--vars", f"{{tieout_as_of: 2026-{day}}}")[0].returncode

    Project(tmp_path).save()
    files = write_month(JANUARY, JANUARY)
    assert tieout("new", "cash", *files, "--match", "--as-of", "2026-01-31").status == 0
    assert build("01-31") == 0
    os.rename("bank.csv", "away.txt")
    tieout("sign", "cash", *DESPITE).fails_with("bank.csv is gone since the build")
    assert build("01-31") != 0
    os.rename("away.txt", "bank.csv")
    tieout("sign", "cash", *DESPITE).fails_with("stale")
    assert build("01-31") == 0
    seeds = contents("seeds/cash")
    append("seeds/cash/cash__decided.csv", "x\n")
    tieout("sign", "cash", *DESPITE).fails_with("stale", "cash__decided")
    Path("seeds/cash/cash__decided.csv").write_bytes(seeds["cash__decided.csv"])
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: os.close(-1))
        tieout("sign", "cash", *PEOPLE).fails_with("could not be written")
    assert contents("seeds/cash") == seeds
    # As the first release left it on a full disk.
    seed = Path("seeds/cash/cash__closed_2026_01_31.csv")
    seed.write_text("as_of,si")
    assert tieout("sign", "cash", *PEOPLE).status == 0
    tieout("sign", "cash", *PEOPLE).fails_with("signed already")

    write_month(FEBRUARY, FEBRUARY, 1340)
    assert build("02-28") == 0
    tieout("sign", "cash", *PEOPLE).fails_with("2026-01-31 is not `carried`")
    model = Path("models/cash/cash__matched.sql")
    model.write_text(model.read_text().replace("decisions=", f"carried=ref('{seed.stem}'), decisions="))
    write_month(FEBRUARY[:1], FEBRUARY[:1], 1340)
    signed = seed.read_text()
    seed.write_text(signed.replace("Oak", "Elm"))
    assert build("02-28") == 0
    tieout("sign", "cash", *DESPITE).fails_with("changed after its month was signed")
    seed.write_text(signed)
    assert build("02-28") == 0
    tieout("sign", "cash", *PEOPLE).fails_with("second half")
    assert tieout("sign", "cash", *DESPITE).status == 0
    (described,) = yaml.safe_load(Path("seeds/cash/cash__closed_2026_02_28.yml").read_text())["seeds"]
    signature = described["config"]["meta"]["signed"]
    assert (signature["despite"], len(signature["overridden"])) == (DESPITE[-1], 1)
