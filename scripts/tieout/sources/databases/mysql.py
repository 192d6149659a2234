"""MySQL and MariaDB, through PyMySQL. Values stay the text that the server sends."""

import ssl
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np
import pymysql
from pymysql.connections import TEXT_TYPES
from pymysql.constants import ER
from pymysql.constants import FIELD_TYPE as TYPE

from tieout.base.errors import TieoutError
from tieout.base.sql import backticked
from tieout.sources.databases import Job, cannot_connect, query_failed
from tieout.sources.names import check_header
from tieout.sources.store.manifest import Manifest
from tieout.sources.store.sink import Sink

_NUMBERS = (
    TYPE.TINY,
    TYPE.SHORT,
    TYPE.INT24,
    TYPE.LONG,
    TYPE.LONGLONG,
    TYPE.DECIMAL,
    TYPE.NEWDECIMAL,
    TYPE.YEAR,
    TYPE.BIT,
)
KINDS = {
    **dict.fromkeys(_NUMBERS, "number"),
    TYPE.DOUBLE: "double",
    TYPE.FLOAT: "float",
    TYPE.DATE: "date",
    TYPE.DATETIME: "timestamp",
    TYPE.TIMESTAMP: "timestamptz",
    TYPE.JSON: "json",
}
_EXACT = {
    # The server prints only six digits of a FLOAT, and a BIT as bytes.
    TYPE.FLOAT: "{0} + 0e0",
    TYPE.BIT: "cast({0} as unsigned)",
    # The stored seconds, as the session's clock shows one hour twice in autumn. The zero date has none.
    TYPE.TIMESTAMP: (
        "coalesce(timestamp'1970-01-01 00:00:00' + interval nullif(unix_timestamp({0}), 0) second, concat({0}))"
    ),
}
_BINARY = 63
_TLS_OPTIONS = ("ssl_ca", "ssl_cert", "ssl_key", "ssl_verify_cert", "ssl_verify_identity")
_URL_OPTIONS = ("unix_socket", *_TLS_OPTIONS, "time_zone", "charset")
_SWITCHES = {**dict.fromkeys(["true", "1", "yes", "on"], True), **dict.fromkeys(["false", "0", "no", "off"], False)}
_CATALOG = """
    select t.table_schema, if(t.table_schema = database(), 'yes', null), t.table_name, s.index_name, s.column_name
    from information_schema.tables as t
    left join information_schema.statistics as s
        on s.table_schema = t.table_schema and binary s.table_name = binary t.table_name and s.non_unique = 0
    where t.table_schema = coalesce(%s, database()) and t.table_type <> 'SEQUENCE'
    order by binary t.table_name, s.index_name <> 'PRIMARY', s.index_name, s.seq_in_index
"""


def read(job: Job) -> Manifest:
    connection = connect(job.location)
    try:
        with connection, connection.cursor(pymysql.cursors.SSCursor) as cursor:
            return _stream(cursor, job)
    except pymysql.Error as error:
        raise query_failed(error) from None


def catalog(location: str, schema: str | None) -> list[Any]:
    with connect(location) as connection, connection.cursor() as cursor:
        try:
            cursor.execute(_CATALOG, [schema])
            return list(cursor.fetchall())
        except pymysql.Error as error:
            raise query_failed(error) from None


def connect(url: str, **settings: Any) -> Any:
    try:
        return _connect(url, settings)
    except (pymysql.Error, ValueError, OSError, RuntimeError) as error:
        raise cannot_connect(error) from None


def _connect(url: str, settings: dict[str, Any]) -> Any:
    parts = urlsplit(url)
    extra = dict(parse_qsl(parts.query))
    if not extra.keys() <= set(_URL_OPTIONS):
        raise TieoutError(f"the URL has an option that tieout does not know. Choose from: {', '.join(_URL_OPTIONS)}.")
    connection = pymysql.connect(
        host=parts.hostname,
        port=parts.port or 3306,
        user=unquote(parts.username or ""),
        password=unquote(parts.password or "").encode(),
        database=unquote(parts.path.lstrip("/")) or None,
        conv=pymysql.converters.encoders,
        # Whatever the URL says: in any other, the server sends unlike characters as one question mark.
        charset="utf8mb4",
        unix_socket=extra.get("unix_socket"),
        ssl=_tls(extra) if extra.keys() & set(_TLS_OPTIONS) else None,
        **settings,
    )
    if "time_zone" in extra:
        try:
            # A URL's + arrives as a space.
            connection.cursor().execute("set time_zone = %s", [extra["time_zone"].replace(" ", "+")])
        except pymysql.Error as error:
            if error.args[0] != ER.UNKNOWN_TIME_ZONE:
                raise
            connection.close()
            raise TieoutError("the server does not know the URL's time_zone. Give an offset, such as +00:00.") from None
    return connection


def _tls(options: dict[str, str]) -> ssl.SSLContext | None:
    """As in MySQL's own client, naming an authority asks for the check.

    PyMySQL's options of these names would skip it.
    """
    checks_name = _switch(options, "ssl_verify_identity", default=False)
    checks_chain = checks_name or _switch(options, "ssl_verify_cert", default="ssl_ca" in options)
    if not (checks_chain or options.keys() & {"ssl_ca", "ssl_cert", "ssl_key"}):
        return None
    try:
        context = ssl.create_default_context(cafile=options.get("ssl_ca"))
        if "ssl_cert" in options:
            context.load_cert_chain(options["ssl_cert"], options.get("ssl_key"))
    except OSError:
        raise TieoutError(
            "the URL's ssl_ca, ssl_cert or ssl_key cannot be read. Give the path of a PEM file."
        ) from None
    # The certificates that MySQL makes for itself fail the strict checks of Python 3.13.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.check_hostname = checks_name
    context.verify_mode = ssl.CERT_REQUIRED if checks_chain else ssl.CERT_NONE
    return context


def _switch(options: dict[str, str], name: str, *, default: bool) -> bool:
    if (is_on := _SWITCHES.get(options.get(name, str(default)).lower())) is None:
        raise TieoutError(f"the URL's {name} must be true or false.")
    return is_on


def _stream(cursor: Any, job: Job) -> Manifest:
    cursor.execute("start transaction with consistent snapshot, read only")
    return land(cursor, f"({job.statement(backticked)}) as q", job.target)


def land(cursor: Any, rows: str, target: Path, clauses: str = "") -> Manifest:
    """`rows` is a table or a subquery, and `clauses` what follows it."""
    cursor.execute(f"select * from {rows} limit 0")
    # Only its character set tells a BLOB from a TEXT, and `description` leaves that out.
    fields = cursor._result.fields
    names, types = [field.name for field in fields], [field.type_code for field in fields]
    cursor.fetchall()
    check_header(names, [])
    columns = [_EXACT.get(code, "{0}").format(backticked(name)) for name, code in zip(names, types, strict=True)]
    cursor.execute(f"select {', '.join(columns)} from {rows} {clauses}")
    with Sink(target, names) as sink:
        for number, row in enumerate(cursor, 1):
            sink.add(number, [_text(value, code) for value, code in zip(row, types, strict=True)])
    landed = sink.columns([KINDS.get(code, "text") for code in types])
    for column, field in zip(landed, fields, strict=True):
        is_binary = field.charsetnr == _BINARY and field.type_code in TEXT_TYPES and column.kind == "text"
        column.is_binary = "true" if is_binary else None
    return Manifest(landed, dict(sink.lines))


def _text(value: str | bytes | None, code: int) -> str | None:
    if value is None:
        return None
    if isinstance(value, bytes):
        return value.hex()
    if code == TYPE.FLOAT:
        return str(np.float32(value))
    return f"{value}+00" if code == TYPE.TIMESTAMP else value
