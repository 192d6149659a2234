"""Another DuckDB file. Its columns keep their types wherever Parquet holds them exactly."""

import re
from typing import Any

import duckdb

from tieout.databases import Job, query_failed, quoted
from tieout.landing.manifest import Manifest
from tieout.landing.names import check_header
from tieout.readers.parquet import write_typed

_KEPT = re.compile(
    r"BOOLEAN|U?(TINY|SMALL|BIG)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)"
    r"|VARCHAR|BLOB|DATE|TIME|TIMESTAMP(_NS| WITH TIME ZONE)?"
)
_KINDS = {
    "HUGEINT": "number",
    "UHUGEINT": "number",
    "BIGNUM": "number",
    "JSON": "json",
    "UUID": "uuid",
    "TIMESTAMP_S": "timestamp",
    "TIMESTAMP_MS": "timestamp",
}
_BATCH_ROWS = 60_000


def read(job: Job) -> Manifest:
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False, "TimeZone": "UTC"}) as connection:
            path = job.location.replace("'", "''")
            connection.execute(f"attach '{path}' as export (read_only, type duckdb); use export")
            rows = f"({job.statement(quoted)})"
            types = {name: type_name for name, type_name, *_ in connection.execute(f"describe select * from {rows}").fetchall()}
            check_header(list(types), [])
            columns = [
                quoted(name) if _KEPT.fullmatch(type_name) else f"{quoted(name)}::varchar as {quoted(name)}"
                for name, type_name in types.items()
            ]
            batches: Any = connection.execute(f"select {', '.join(columns)} from {rows}").to_arrow_reader(_BATCH_ROWS)
            manifest = write_typed(job.target, batches.schema, batches)
    except (duckdb.Error, OSError) as error:
        raise query_failed(error) from None
    for column, type_name in zip(manifest.columns, types.values(), strict=True):
        column.kind = _KINDS.get(type_name)
    return manifest
