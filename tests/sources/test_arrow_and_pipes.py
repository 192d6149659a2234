"""Arrow's files, and exports that come through a pipe."""

import os
import subprocess
import sys
import threading

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.arrow_types import NEARLY_EQUAL, UNREADABLE

CSV = "id,amount\n1,10\n2,20\n"
TABLE = pa.table({"id": [1, 2], "amount": [10, 20]})


def as_arrow(table, new=pa.ipc.new_file, **options):
    sink = pa.BufferOutputStream()
    with new(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=1)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.arrow", as_arrow(TABLE)),
        ("a.feather", as_arrow(TABLE, compression="zstd")),
        ("a.arrows", as_arrow(TABLE, pa.ipc.new_stream)),
    ],
    ids=["file", "feather", "stream"],
)
def test_each_form_is_read_and_none_if_it_is_cut(tieout, write, name, content):
    other = write("b.csv", CSV)
    assert tieout("diff", write(name, content), other, "--key", "id", "--json").json["left"] == {"matched": 2}
    tieout("diff", write(name, content[:-20]), other).fails_with(name, "not a whole Arrow file")
    tieout("diff", write(name, ""), other).fails_with(name, "not a whole Arrow file")


def as_parquet(table):
    pq.write_table(table, sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize(
    ("name", "form"),
    [("a.arrow", as_arrow), ("a.arrows", lambda rows: as_arrow(rows, pa.ipc.new_stream)), ("a.parquet", as_parquet)],
)
def test_files_that_were_run_together_are_refused(tieout, write, name, form):
    both = write(name, form(TABLE) + form(pa.table({"id": [3, 4], "amount": [30, 40]})))
    tieout("diff", both, write("b.csv", CSV)).fails_with(name, "several files run together")


def test_a_stream_that_is_cut_between_two_batches_does_not_agree(tieout, write):
    cut = write("a.arrows", as_arrow(TABLE, pa.ipc.new_stream)[:-8])
    outcome = tieout("diff", cut, write("b.csv", CSV), "--key", "id")
    assert outcome.status == 2
    assert "no end mark" in outcome.out


def test_the_least_difference_shows_in_every_type(tieout, write):
    table = pa.table({"id": [1, 1], **NEARLY_EQUAL})
    paths = write("a.arrow", as_arrow(table[:1])), write("b.arrow", as_arrow(table[1:]))
    assert tieout("diff", *paths, "--key", "id", "--json").json["fields"] == dict.fromkeys(NEARLY_EQUAL, 1)
    unreadable = write("c.arrow", as_arrow(pa.table({"span": UNREADABLE["interval"]})))
    tieout("read", unreadable).fails_with("c.arrow", "column 'span'", "Make it text")


@pytest.fixture
def piped(tieout, tmp_path, monkeypatch):
    def run(content, *arguments):
        (tmp_path / "piped").write_bytes(content if isinstance(content, bytes) else content.encode())
        with (tmp_path / "piped").open() as file:
            monkeypatch.setattr(sys, "stdin", file)
            return tieout(*arguments)

    return run


def test_standard_input_is_a_side(piped, write):
    other, stream = write("b.csv", CSV), as_arrow(TABLE, pa.ipc.new_stream)
    assert piped(CSV, "diff", "-", other).status == 0
    # The advice reads the sides again.
    assert "--trim amount makes all 2 rows agree" in piped(CSV.replace("10", "10 "), "diff", other, "-").out
    assert piped(stream, "diff", "-", other, "--left-format", "arrow").status == 0
    piped(stream, "diff", "-", other).fails_with("standard input", "read as plain CSV, unless --left-format")
    piped("", "diff", "-", other).fails_with("standard input: it is empty")
    assert piped(CSV, "read", "-", "--json").json["lines"]["record"] == 2


def test_a_pipe_is_refused_where_it_would_be_read_twice(piped, write):
    other = write("b.csv", CSV)
    piped(CSV, "diff", "-", "-").fails_with("both sides are one pipe")
    piped(CSV, "match", other, "-").fails_with("- is a pipe", "Save it")


def test_a_real_pipe_and_a_named_one(tmp_path):
    os.mkfifo(named := tmp_path / "named")
    threading.Thread(target=named.write_text, args=[CSV + "3,30\n"], daemon=True).start()
    command = [sys.executable, "-m", "tieout", "diff", "-", named, "--key", "id"]
    process = subprocess.run(command, input=CSV, capture_output=True, text=True, timeout=120)
    assert (process.returncode, process.stderr) == (1, "")
    assert "right_only: 3" in process.stdout
