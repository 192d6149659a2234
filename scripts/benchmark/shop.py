"""A small shop in SQLite, as a migration would find it: eleven tables, 15,600 rows, and one key of two columns."""

import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmark.measure import BIN, Run, check, in_turns, json_of, measure, show_ratio

_NAME = "'name ' || (n * 7919 % 1000)"
_DAY = "datetime('2024-01-01', '+' || n || ' days')"
_PRICE = "0.99 + n % 2"
_PERSON = dict.fromkeys(["FirstName", "LastName", "Street", "City", "Country", "Postcode", "Phone", "Email"], _NAME)
TABLES = {
    "Artist": (275, {"Name": _NAME}),
    "Album": (347, {"Title": _NAME, "ArtistId": "n % 275"}),
    "Genre": (25, {"Name": _NAME}),
    "Format": (5, {"Name": _NAME}),
    "Playlist": (18, {"Name": _NAME}),
    "Employee": (8, {**_PERSON, "Born": _DAY, "Hired": _DAY, "ReportsTo": "nullif(n / 2, 0)"}),
    "Customer": (59, {**_PERSON, "Company": f"iif(n % 5, null, {_NAME})", "EmployeeId": "n % 8"}),
    "Invoice": (412, {"CustomerId": "n % 59", "Day": _DAY, "Street": _NAME, "City": _NAME, "Total": _PRICE}),
    "InvoiceLine": (2240, {"InvoiceId": "n % 412", "TrackId": "n", "Price": _PRICE, "Quantity": "1"}),
    "Track": (3503, {"Name": _NAME, "AlbumId": "n % 347", "Composer": _NAME, "Bytes": "n * 9973", "Price": _PRICE}),
}
_COUNT_TO = "with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < {})"


def write_shop(path: Path, *changes: str) -> Path:
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        for name, (rows, columns) in TABLES.items():
            database.execute(f"create table {name} ({name}Id integer primary key, {', '.join(columns)})")
            database.execute(
                f"{_COUNT_TO.format(rows)} insert into {name} select n, {', '.join(columns.values())} from numbers"
            )
        database.execute("create table PlaylistTrack (PlaylistId, TrackId, primary key (PlaylistId, TrackId))")
        database.execute(f"{_COUNT_TO.format(8715)} insert into PlaylistTrack select n % 18, n / 18 from numbers")
        for change in changes:
            database.execute(change)
    return path


def compare(folder: Path, small: list[Path], rounds: int) -> None:
    """Against one `tieout diff` of the `small` files, and 200 tables against 20."""
    changes = ["update Invoice set Total = 5 where InvoiceId = 3", "delete from PlaylistTrack where TrackId = 9"]
    old, new = write_shop(folder / "old.sqlite"), write_shop(folder / "new.sqlite", *changes)
    jobs = {
        "one small diff": partial(measure, BIN / "tieout", "diff", *small, "--key", "id", status=1),
        "the shop": partial(_all_tables, old, new, 11, 2),
    }
    one, shop = in_turns(jobs, rounds).values()
    show_ratio("the shop against one small diff", shop.seconds, one.seconds, 3)
    copies = [f"create table Copy{number} as select * from InvoiceLine" for number in range(200)]
    for path in (old, new):
        write_shop(path, *copies)
    jobs = {
        "20 tables": partial(_all_tables, old, new, 20, 0, "--include", "Copy1[01]?", "--key", "InvoiceLineId"),
        "200 tables": partial(_all_tables, old, new, 200, 0, "--include", "Copy*", "--key", "InvoiceLineId"),
    }
    few, many = in_turns(jobs, 1).values()
    show_ratio("time of 200 tables against 20", many.seconds, few.seconds, 10)
    show_ratio("memory of 200 tables against 20", many.gigabytes, few.gigabytes)
    old.unlink()
    new.unlink()


def _all_tables(old: Path, new: Path, tables: int, differing: int, *flags: str) -> Run:
    run = measure(BIN / "tieout", "diff", old, new, "--all-tables", "--json", *flags, status=min(differing, 1))
    statuses = [table["status"] for table in json_of(run)["tables"].values()]
    planted = {"agrees": tables - differing, "differs": differing}
    check("tieout diff --all-tables", {status: statuses.count(status) for status in planted}, planted)
    return run
