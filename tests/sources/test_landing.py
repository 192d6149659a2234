"""Controls, and the folder of landed files."""

import hashlib
import json
import os
import threading

import pytest

from support.project import Project, call, outcomes, query_file, run_dbt
from tieout.base.errors import TieoutError
from tieout.comparison import comparing
from tieout.sources import readers
from tieout.sources.places import nodes
from tieout.sources.store.folder import Store

BODY = "id;amount\n1;1.000,50\n2;-0,25\n"
TRAILER = ("--trailer", "TOTAL,{rows},{total:Amount}")


def test_a_file_with_no_control_is_unchecked(tieout, write):
    assert tieout("read", write("a.csv", BODY), "--json").json["control"] == "none"
    assert "unchecked" in tieout("read", "a.csv").out


def test_every_line_is_accounted_for(tieout, write):
    reading = tieout("read", write("a.csv", f"March\n\n{BODY}3;0;x\nTOTAL;3;1.000,25\n\n"), *TRAILER, "--json").json
    assert reading["lines"] == {"title": 1, "header": 1, "blank": 2, "record": 2, "rejected": 1, "trailer": 1}
    assert (reading["control"], reading["files"][0]["header_row"], reading["files"][0]["separator"]) == (
        "passed",
        3,
        ";",
    )


@pytest.mark.parametrize(
    ("trailer", "stated", "found"), [("TOTAL;3;1.000,25", "3", "2"), ("TOTAL;2;1.000,26", "1000.26", "1000.25")]
)
def test_a_failed_control_stops_a_diff_and_shows_in_read(tieout, write, trailer, stated, found):
    path = write("a.csv", f"{BODY}{trailer}\n")
    tieout("diff", path, path, "--type", "amount=decimal(9,2)", *TRAILER).fails_with(
        "a.csv", f"as {stated}, but the file has {found}."
    )
    result = tieout("read", path, *TRAILER, "--json")
    assert (result.status, result.json["control"], result.json["records"]) == (1, "failed", 2)


def test_a_file_cut_short_has_no_trailer(tieout, write):
    tieout("read", write("a.csv", BODY), *TRAILER).fails_with("row 3 is not the trailer", "cut short")


def test_side_files(tieout, write):
    path, sha256 = write("a.csv", BODY), hashlib.sha256(BODY.encode()).hexdigest()
    by_hash = ("--control-file", "{file}.sha256", "--json")
    tieout("read", path, *by_hash).fails_with("a.csv.sha256 is missing")
    write("a.csv.sha256", f"{sha256.upper()}  a.csv\n")
    assert tieout("read", path, *by_hash).json["control"] == "passed"
    write("SUMS", f"{'0' * 64}  a.csv.old\n{sha256} *a.csv\n")
    assert (
        tieout("read", path, "--control-file", "SUMS", "--control", "{sha256} {file}", "--json").json["control"]
        == "passed"
    )
    write("a.json", '{"rows": 2, "total": "1000,25"}')
    figures = (
        "--control-file",
        "{stem}.json",
        "--control",
        '"rows": {rows}',
        "--control",
        '"total": "{total:amount}"',
        "--json",
    )
    assert [control["holds"] for control in tieout("read", path, *figures).json["controls"]] == [True, True]
    write("a.csv", BODY.replace("25", "26"))
    tieout("diff", path, path, *by_hash).fails_with(sha256, "SHA-256")
    assert [control["holds"] for control in tieout("read", path, *figures).json["controls"]] == [True, False]


@pytest.fixture
def land(scratch, monkeypatch):
    """Builds a model over a.csv as a new dbt command would, and tells how many files were parsed."""
    parsed, read = [], readers.read
    monkeypatch.setattr(readers, "read", lambda job: parsed.append(job) or read(job))

    def build(name="a", columns=("id",), **options):
        parsed.clear()
        scratch.service.begin("another", scratch.project)
        scratch.build(
            name,
            "normalize",
            scratch.source("export", {"path": "a.csv", **options}),
            columns={column: {} for column in columns},
        )
        return len(parsed)

    return build


def test_an_unchanged_export_is_parsed_once_and_a_changed_one_again(scratch, write, land, tmp_path):
    write("a.csv", "id,v\n1,x\n")
    assert [land(), land(), land("other", columns=("v", "id")), land(encoding="cp1252")] == [1, 0, 0, 1]
    before = (tmp_path / "a.csv").stat()
    write("a.csv", "id,v\n2,x\n")
    os.utime(tmp_path / "a.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert land() == 1
    assert scratch.rows("select a.id, other.id from a, other") == [("2", "1")]


def test_a_landing_by_earlier_readers_still_opens_and_is_not_reused(scratch, write, land, monkeypatch):
    write("a.csv", "id\n1\n")
    with monkeypatch.context() as earlier:
        earlier.setattr(readers, "REVISION", 1)
        land("old")
    (described,) = scratch.folder.glob("landed/" + "?" * 32 + "-*.json")
    column = {"name": "id", "stored": "c1", "type": "VARCHAR", "kind": None, "is_number": None}
    manifest = {
        "columns": [column],
        "lines": {"record": 1},
        "shape": {"header_row": 1},
        "trailer": [],
        "settlement": None,
    }
    described.write_text(json.dumps({**json.loads(described.read_text()), "manifest": manifest}))
    assert land() == 1
    assert Store(described.parent).find(described.name).manifest.names == ["id"]
    assert scratch.rows("select id from old") == [("1",)]


def test_a_landed_file_is_cleared_only_when_no_model_reads_it(scratch, write, land):
    def landed():
        return len(list(scratch.folder.glob("landed/*.parquet")))

    write("a.csv", "id\n1\n")
    land("old")
    for night in "234":
        write("a.csv", f"id\n{night}\n")
        land()
        assert landed() == 2
    scratch.rows("drop view old")
    land()
    assert landed() == 1


def test_a_damaged_or_half_written_landing_is_never_served(scratch, write, land):
    write("a.csv", "id\n1\n")
    land()
    (parquet,) = scratch.folder.glob("landed/*.parquet")
    parquet.write_bytes(parquet.read_bytes()[:50])
    leftover = parquet.with_name(f"{'0' * 32}-partial")
    leftover.touch()
    assert land() == 1
    assert scratch.rows("select id from a") == [("1",)]
    assert not leftover.exists()


def test_a_file_that_changes_while_it_is_read(write, land, monkeypatch):
    write("a.csv", "id\n1\n")
    read = readers.read
    monkeypatch.setattr(readers, "read", lambda job: (read(job), write("a.csv", "id\n1\n2\n"))[0])
    with pytest.raises(TieoutError, match="changed while it was read"):
        land()


@pytest.mark.parametrize("flags", [[], ["--html", "r.html"]])
def test_a_file_that_changes_after_it_is_read_withholds_the_verdict(tieout, write, monkeypatch, flags):
    """Without a report, nothing is hashed."""
    build = comparing.build_compared
    monkeypatch.setattr(comparing, "build_compared", lambda *given: (build(*given), write("a.csv", "id\n22\n"))[0])
    found = tieout("diff", write("a.csv", "id\n1\n"), write("b.csv", "id\n1\n"), *flags)
    found.fails_with("files changed since they were read")


def test_diff_hashes_files_only_to_show_them_or_tell_them_apart(tieout, write, monkeypatch, tmp_path):
    hashed, sha256_of = [], nodes.sha256_of
    monkeypatch.setattr(nodes, "sha256_of", lambda path: hashed.append(path.name) or sha256_of(path))
    for name in ("a.csv", "b_1.csv", "b_2.csv"):
        write(name, "id\n1\n")
    assert tieout("diff", "a.csv", "b_*.csv").status == 0
    assert sorted(hashed) == ["b_1.csv", "b_2.csv"]
    tieout("diff", "a.csv", write("c.csv", "id\n2\n"), "--html", "r.html")
    assert hashlib.sha256(b"id\n1\n").hexdigest() in (tmp_path / "r.html").read_text()


def test_the_right_side_is_read_once_and_while_the_left_is(tieout, write, monkeypatch):
    begun, names, read = threading.Event(), [], readers.read

    def meet(job):
        names.append(job.path.name)
        manifest = read(job)
        assert begun.wait(30) if job.path.name == "a.csv" else not begun.set()
        return manifest

    monkeypatch.setattr(readers, "read", meet)
    left, right = write("a.csv", "id,n,at\n1,2,x\n"), write("b.csv", "A title\n\nid,n\n1,2\n")
    assert tieout("diff", left, right, "--ignore", "at").status == 0
    assert names == ["a.csv", "b.csv"]


@pytest.mark.slow
def test_under_dbt_only_a_build_changes_what_the_views_read(tmp_path):
    project = Project(tmp_path)
    source = project.source("shop", {"path": "in/*.csv"})
    for name in "abcd":
        project.model(name, call("normalize", source, columns={"id": {}}))
    project.write("in/1.csv", "id\n1\n")
    project.write("in/2.csv", "id\n1\n")
    project.dbt("build")
    assert "in/2.csv has the same bytes as in/1.csv" in project.process.stdout
    project.write("in/1.csv", "id\n2\n")
    project.dbt("compile")
    assert project.sql("select id from a") == [("1",)]
    project.dbt("build")
    assert project.sql("select id from d order by 1") == [("1",), ("2",)]
    assert len(list(tmp_path.glob("tieout.duckdb.landed/*.parquet"))) == 2


@pytest.mark.slow
def test_new_writes_the_readers_options_into_the_source(tieout, write, tmp_path):
    tieout("init", ".")
    write("in/run=1/day=5/a.csv", '1, "3\\" pipe"\n2\n')
    write("in/b.csv", 'id,name,day\n1,"3"" pipe",5\n2,,6\n')
    flags = ["--left-header-row", "none", "--left-columns", "id,name", "--left-escape", "\\", "--left-quoting", "loose"]
    assert (
        tieout("new", "pay", "in/run=1/*/*.csv", "in/b.csv", "--key", "id", "--left-short-rows", "pad", *flags).status
        == 0
    )
    run_dbt(tmp_path, "build")
    counts = outcomes(query_file(tmp_path / "warehouse.duckdb", "select side, outcome, row_count from pay__summary"))
    assert counts["left"] == {"matched": 1, "different": 1}
