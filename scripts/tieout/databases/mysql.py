"""MySQL and MariaDB, through PyMySQL. Values stay the text that the server sends."""

from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np
import pymysql
from pymysql.constants import FIELD_TYPE as TYPE

from tieout.databases import Job, backticked, cannot_connect, query_failed
from tieout.errors import TieoutError
from tieout.landing.manifest import Manifest
from tieout.landing.names import check_header
from tieout.landing.sink import Sink

_NUMBERS = (TYPE.TINY, TYPE.SHORT, TYPE.INT24, TYPE.LONG, TYPE.LONGLONG, TYPE.DECIMAL, TYPE.NEWDECIMAL, TYPE.YEAR, TYPE.BIT)
KINDS = {
    **dict.fromkeys(_NUMBERS, "number"),
    TYPE.DOUBLE: "double",
    TYPE.FLOAT: "float",
    TYPE.DATE: "date",
    TYPE.DATETIME: "timestamp",
    TYPE.TIMESTAMP: "timestamptz",
    TYPE.JSON: "json",
}
_URL_OPTIONS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key", "ssl_verify_identity", "charset")


def read(job: Job) -> Manifest:
    connection = connect(job.location)
    try:
        with connection, connection.cursor(pymysql.cursors.SSCursor) as cursor:
            return _stream(cursor, job)
    except pymysql.Error as error:
        raise query_failed(error) from None


def connect(url: str, **settings: Any) -> Any:
    try:
        return _connect(url, settings)
    except (pymysql.Error, ValueError, OSError, RuntimeError) as error:
        raise cannot_connect(error) from None


def _connect(url: str, settings: dict[str, Any]) -> Any:
    parts = urlsplit(url)
    extra: dict[str, Any] = dict(parse_qsl(parts.query))
    if not extra.keys() <= set(_URL_OPTIONS):
        raise TieoutError(f"the URL has an option that tieout does not know. Choose from: {', '.join(_URL_OPTIONS)}.")
    return pymysql.connect(
        host=parts.hostname,
        port=parts.port or 3306,
        user=unquote(parts.username or ""),
        password=unquote(parts.password or "").encode(),
        database=unquote(parts.path.lstrip("/")) or None,
        conv=pymysql.converters.encoders,
        **extra,
        **settings,
    )


def _stream(cursor: Any, job: Job) -> Manifest:
    cursor.execute("set time_zone = '+00:00'")
    cursor.execute("start transaction with consistent snapshot, read only")
    return land(cursor, f"({job.statement(backticked)}) as q", job.target)


def land(cursor: Any, rows: str, target: Path, clauses: str = "") -> Manifest:
    """`rows` is a table or a subquery, and `clauses` what follows it."""
    cursor.execute(f"select * from {rows} limit 0")
    names, types = [column[0] for column in cursor.description], [column[1] for column in cursor.description]
    cursor.fetchall()
    check_header(names, [])
    # The server prints only six digits of a FLOAT, and a BIT as bytes.
    exact = {TYPE.FLOAT: "{} + 0e0", TYPE.BIT: "cast({} as unsigned)"}
    columns = [exact.get(code, "{}").format(backticked(name)) for name, code in zip(names, types, strict=True)]
    cursor.execute(f"select {', '.join(columns)} from {rows} {clauses}")
    with Sink(target, names) as sink:
        for number, row in enumerate(cursor, 1):
            sink.add(number, [_text(value, code) for value, code in zip(row, types, strict=True)])
    return Manifest(sink.columns([KINDS.get(code, "text") for code in types]), dict(sink.lines))


def _text(value: str | bytes | None, code: int) -> str | None:
    if value is None:
        return None
    if isinstance(value, bytes):
        return value.hex()
    if code == TYPE.FLOAT:
        return str(np.float32(value))
    return f"{value}+00" if code == TYPE.TIMESTAMP else value
