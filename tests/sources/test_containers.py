"""Folders, zip files and Delta tables as one table, and paths that name the batch."""

import hashlib
import io
import json
import shutil
import sys
import zipfile

import pyarrow as pa
import pytest

from support.project import Project, call
from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.options import Options

ONE, TWO = "id,amount\n1,10.50\n", "id,amount\n2,7.25\n"


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.fixture(params=["t", "t.zip"])
def container(request, write):
    def holding(files):
        if request.param == "t.zip":
            return write("t.zip", zipped(files))
        return [write(f"t/{name}", content) for name, content in files.items()] and "t"

    return holding


def names_read(tieout, *arguments):
    return [file["file"] for file in tieout("read", *arguments, "--json").json["files"]]


def test_its_parts_are_one_table_with_their_partitions(tieout, write, container):
    litter = ["_SUCCESS", ".part-0.csv.crc", "__MACOSX/._a.csv", "Thumbs.db", "_day=1_$folder$", "a.md5", "~$a.csv"]
    path = container({"_day=1/a.csv": ONE, "_day=2/b.CSV": TWO, "_day=2/empty.csv": ""} | dict.fromkeys(litter, "x"))
    write("want.csv", "id,amount,_day\n1,10.50,1\n2,7.25,3\n")
    result = tieout("diff", path, "want.csv", "--key", "id", "--json").json
    assert (result["left"], result["fields"]) == ({"matched": 1, "different": 1}, {"_day": 1})
    assert names_read(tieout, f"{path}/*/a.csv") == [f"{path}/_day=1/a.csv"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.csv": ONE, "000001_0": TWO}, ["several kinds", "000001_0", "format"]),
        ({"a.csv": ONE, "_temporary/0/b.csv": TWO}, ["_temporary is still being uploaded"]),
        ({"a.csv": ONE, "b.csv.part": TWO}, ["b.csv.part is still being uploaded"]),
        ({"a.csv": ONE, ".hoodie/x": ""}, ["Hudi"]),
        ({"inner/_delta_log/0.json": "", "inner/a.parquet": ""}, ["inner/ is a Delta table"]),
        ({"_SUCCESS": ""}, ["holds no file with data"]),
    ],
)
def test_nothing_that_may_hold_rows_is_passed_over(tieout, container, files, words):
    tieout("read", container(files)).fails_with(*words)


def test_side_files_are_no_parts(tieout, container):
    path = container({"a.csv": ONE, "a.ctl": "rows=1", "b.csv": TWO, "b.ctl": "rows=2"})
    result = tieout("read", path, "--control-file", "{stem}.ctl", "--control", "rows={rows}", "--json")
    assert [control["holds"] for control in result.json["controls"]] == [True, False]


def test_a_zip_file_may_have_a_hash_of_its_own(tieout, write):
    packed = zipped({"a.csv": ONE, "b.csv": TWO})
    write("in/t.zip", packed)
    for stated, control in ((packed, "passed"), (b"other", "failed")):
        write("in/t.zip.sha256", hashlib.sha256(stated).hexdigest())
        assert tieout("read", "in", "--control-file", "{file}.sha256", "--json").json["control"] == control


def test_zip_files_in_a_glob_and_names_from_windows(tieout, write, tmp_path):
    write("in/1.zip", zipped({"out\\a.csv": ONE}))
    write("in/2.ZIP", zipped({"/b.csv": TWO}))
    assert names_read(tieout, "in/[12].*") == ["in/1.zip/out/a.csv", "in/2.ZIP/b.csv"]
    assert names_read(tieout, write("up.zip", zipped({"../../c.csv": ONE}))) == ["up.zip/c.csv"]
    assert not list(tmp_path.parent.glob("c.csv"))


def test_a_zip_file_that_cannot_be_read_whole_says_why(tieout, write, monkeypatch):
    whole = zipped({"a.csv": ONE * 50})
    tieout("read", write("cut.zip", whole[:-30])).fails_with("cut.zip", "cut short")
    tieout("read", write("bad.zip", whole[:40] + b"\0\0\0" + whole[43:])).fails_with("bad.zip/a.csv", "not a whole zip")
    flags = whole.index(b"PK\1\2") + 8
    tieout("read", write("locked.zip", whole[:flags] + b"\1" + whole[flags + 1 :])).fails_with("password")
    tieout("read", write("outer.zip", zipped({"inner.zip": whole}))).fails_with("inner.zip", "inside another")
    tieout("read", write("twice.zip", zipped({"a.csv": ONE, "./a.csv": TWO}))).fails_with("two things named")
    size = whole.index(b"PK\1\2") + 24
    bomb = whole[:size] + (2**31).to_bytes(4, "little") + whole[size + 4 :]
    tieout("read", write("bomb.zip", bomb)).fails_with("unpacks to 2,147,483,648 bytes", "1,073,741,824")
    monkeypatch.setattr(limits, "ARCHIVE_FILES", 1)
    tieout("read", write("many.zip", zipped({"a.csv": ONE, "b.csv": TWO}))).fails_with("2 files")


def test_all_tables_takes_a_zip_file_as_a_folder(tieout, write):
    write("old.zip", zipped({"orders.csv": ONE, "lines/day=1/a.csv": ONE, "gone.csv": ONE}))
    write("new/orders.zip", zipped({"orders.csv": ONE}))
    write("new/lines/day=2/a.csv", ONE)
    tables = tieout("diff", "old.zip", "new", "--all-tables", "--json").json["tables"]
    assert {name: table["status"] for name, table in tables.items()} == {
        "orders": "agrees",
        "lines": "differs",
        "gone": "left_only",
    }


def test_all_tables_passes_over_no_part_of_a_table(tieout, write):
    for table in ("zipped", "unfinished", "unknown"):
        write(f"old/{table}/1.csv", ONE)
        write(f"new/{table}/1.csv", ONE)
    write("old/zipped/2.zip", zipped({"2.csv": TWO}))
    write("old/unfinished/2.csv.part", TWO)
    write("old/unknown/2.dat", TWO)
    tables = tieout("diff", "old", "new", "--all-tables", "--json").parsed["tables"]
    assert {name: table["status"] for name, table in tables.items()} == {
        "zipped": "differs",
        "unfinished": "broke",
        "unknown": "broke",
    }


def test_a_glob_takes_a_zip_file_for_a_folder_but_enters_it_only_by_name(tieout, write, tmp_path):
    write("in/jan.zip", zipped({"1.csv": ONE}))
    write("in/feb/2.csv", TWO)
    assert names_read(tieout, "in/*") == ["in/feb/2.csv", "in/jan.zip/1.csv"]
    assert names_read(tieout, "in/*/*.csv") == ["in/feb/2.csv"]
    assert names_read(tieout, "in/*.zip/*.csv") == ["in/jan.zip/1.csv"]
    write("in/feb/?.csv", ONE)
    assert names_read(tieout, "in/feb/?.csv") == ["in/feb/?.csv"]
    (tmp_path / "in/feb/3.csv").symlink_to("gone.csv")
    tieout("read", "in/feb").fails_with("3.csv is a link to nothing")


def test_a_path_names_the_batch():
    options = Options.parse({"path": "{as_of:%Y/%m}/{as_of}_{as_of-1:%d}_{as_of+1}.csv", "control_file": "{as_of:%H}"})
    dated = options.dated("2026-03-01 06:00:00")
    assert (dated.path, dated.control_file) == ("2026/03/2026-03-01_28_2026-03-02.csv", "06")
    with pytest.raises(TieoutError, match=r"\{as_of:YYYY\} is no date"):
        Options.parse({"path": "{as_of:YYYY}"}).dated("2026-03-01")


@pytest.mark.parametrize(
    "url",
    [
        "sftp://me:hunter2@127.0.0.1/a.csv",
        "sftp://me:x/hunter2@127.0.0.1:22/a.csv",
        "s3://KEY:ab/hunter2@bucket/a.csv",
        "s3://bucket/a.csv?X-Amz-Signature=hunter2",
        "https://127.0.0.1/hunter2/a.csv",
    ],
)
def test_a_secret_in_a_url_is_refused_and_not_shown(tieout, url):
    result = tieout("read", url)
    result.fails_with("URL", "environment variable")
    assert "hunter2" not in result.err


@pytest.mark.parametrize(
    ("url", "package", "extra"), [("s3://b/a.csv", "fsspec", "s3"), ("sftp://127.0.0.1/a.csv", "sshfs", "sftp")]
)
def test_a_missing_back_end_names_its_extra(tieout, monkeypatch, url, package, extra):
    monkeypatch.setitem(sys.modules, package, None)
    tieout("read", url).fails_with(f"tieout[{extra}]")


@pytest.mark.slow
def test_a_delta_table_is_read_at_one_version(tieout, write, tmp_path):
    from deltalake import DeltaTable, write_deltalake

    rows = pa.table({"id": [1, 2, 3], "day": ["a b", "a/b", None], "amount": pa.array([1, 2, 3], pa.decimal128(21, 2))})
    write_deltalake(tmp_path / "t", rows, partition_by="day")
    DeltaTable(tmp_path / "t").update({"amount": "9"}, predicate="id = 2")
    result = tieout("diff", "t", "t", "--left-delta-version", "0", "--key", "id", "--json").json
    assert (result["left"], result["fields"], result["warnings"]) == ({"matched": 2, "different": 1}, {"amount": 1}, [])
    shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "t")
    write("want.csv", "id,day,amount\n1,a b,1\n2,a/b,9\n3,,3\n")
    assert tieout("diff", "packed.zip", "want.csv", "--key", "id", "--json").json["left"] == {"matched": 3}
    tieout("read", "t", "--delta-version", "7").fails_with("version 7 cannot be read")
    tieout("read", "want.csv", "--delta-version", "0").fails_with("no Delta table")

    project = Project(tmp_path / "project")
    sources = [project.source(name, {"path": f"../{path}"}) for name, path in (("lake", "t"), ("file", "want.csv"))]
    project.reconcile(
        "r", *(call("normalize", each, columns={"id": {"type": "bigint"}}) for each in sources), results=[], key="id"
    )
    project.dbt("build")
    ((verdict, inputs),) = project.sql("select verdict, inputs from tieout_runs")
    assert (verdict, [file.get("version") for file in json.loads(inputs)]) == ("balanced", [1, None])

    DeltaTable(tmp_path / "t").vacuum(0, dry_run=False, enforce_retention_duration=False)
    tieout("read", "t", "--delta-version", "0").fails_with("version 0 needs", "vacuumed")
