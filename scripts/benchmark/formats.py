"""`tieout diff` on one pair in each format, and with the options that cost most."""

import gzip
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import duckdb

from benchmark.measure import BIN, check, elsewhere, json_of, measure, show
from benchmark.pairs import COLUMNS, Pair
from benchmark.project import diff

_WIDTH = 24
_WIDTHS = f"{_WIDTH}," * (len(COLUMNS) - 1) + "120"


def _rows(csv: Path) -> duckdb.DuckDBPyRelation:
    return duckdb.read_csv(str(csv))


def _copied(options: str) -> Callable[[Path, Path], object]:
    return lambda csv, target: duckdb.execute(f"copy (from read_csv($1)) to $2 ({options})", [str(csv), str(target)])


def _gzip(csv: Path, target: Path) -> None:
    with csv.open("rb") as plain, gzip.open(target, "wb", compresslevel=1) as packed:
        shutil.copyfileobj(plain, packed)


def _xlsx(csv: Path, target: Path) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(target, {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([list(COLUMNS), *_rows(csv).fetchall()]):
            sheet.write_row(number, 0, row)


def _fixed(csv: Path, target: Path) -> None:
    with target.open("w") as file:
        for *cells, note in duckdb.read_csv(str(csv), all_varchar=True).fetchall():
            file.write("".join(f"{cell or '':{_WIDTH}}" for cell in cells) + f"{note.replace(' ', '_'):120}\n")


def _sqlite(csv: Path, target: Path) -> None:
    with closing(sqlite3.connect(target)) as database, database:
        database.execute(f"create table orders ({', '.join(COLUMNS)})")
        rows = _rows(csv).select("* replace (booked_on::text as booked_on, paid_at::text as paid_at)").fetchall()
        database.executemany(f"insert into orders values ({', '.join('?' * len(COLUMNS))})", rows)


def write_duckdb(csv: Path, target: Path) -> None:
    with duckdb.connect(target) as database:
        database.read_csv(str(csv)).create("orders")


_FORMATS: dict[str, tuple[Callable[[Path, Path], object], list[str]]] = {
    "quoted.csv": (_copied("force_quote *"), []),
    "csv.gz": (_gzip, []),
    "jsonl": (_copied("format json"), []),
    "json": (_copied("format json, array true"), []),
    "xlsx": (_xlsx, []),
    "txt": (_fixed, ["--widths", _WIDTHS, "--header-row", "none", "--columns", ",".join(COLUMNS)]),
    "sqlite": (_sqlite, ["--table", "orders"]),
    "duckdb": (write_duckdb, ["--table", "orders"]),
}
_TYPES = [f"--type={name}={type_}" for name, (type_, _) in COLUMNS.items()]
_OPTIONS = {
    "no options": [],
    "a type for each column": _TYPES,
    "totals and a tolerance": [*_TYPES, "--total=amount", "--by=currency", "--tolerance=fee=0.01"],
    "repeated keys paired": ["--duplicates=pair"],
}


def _convert(suffix: str, csv: Path, target: Path) -> None:
    _FORMATS[suffix][0](csv, target)


def compare(pair: Pair, folder: Path) -> None:
    """`pair` is written, as CSV."""
    for name, flags in _OPTIONS.items():
        show(f"csv, {name}", diff(pair, folder, *flags))
    whole = measure(BIN / "tieout", "diff", *pair.paths(folder), "--json", status=1)
    check("tieout diff", {"matched": json_of(whole)["left"]["matched"]}, pair.answer)
    show("csv, no key", whole)
    for suffix, (_, flags) in _FORMATS.items():
        converted = Pair(pair.name, pair.rows, suffix)
        for csv, target in zip(pair.paths(folder), converted.paths(folder), strict=True):
            elsewhere(_convert, suffix, csv, target)
        show(suffix, diff(converted, folder, *flags))
        for path in converted.paths(folder):
            path.unlink()
