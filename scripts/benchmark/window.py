"""Two indexed tables in PostgreSQL, compared whole and in a window of 1% of their rows."""

import datetime
import shutil
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import yaml

import servers
from benchmark.measure import BIN, Run, check, in_turns, measure, show_ratio
from benchmark.pairs import KEY, Pair
from benchmark.project import sql_seconds, write_project
from tieout.base.package import ROOT
from tieout.sources.databases import postgres

_LAST_DAYS = 4
_AS_OF = datetime.date(2025, 12, 31)


def compare(project: Path, pair: Pair, folder: Path, rounds: int) -> None:
    with servers.postgres() as server, closing(postgres.connect(server.url())) as connection:
        with connection.cursor() as cursor:
            for side, path in zip("ab", pair.paths(folder), strict=True):
                _load(server, cursor, f"pair.{side}", pair, path)
        connection.commit()
        write_project(project, pair, folder, more_options=", window=var('window', none)")
        output = yaml.safe_load((ROOT / "profiles.yml").read_text())["tieout_examples"]["outputs"]["postgres"]
        output |= {"host": "127.0.0.1", "port": server.port, "user": "tieout", "dbname": "tieout"}
        (project / "profiles.yml").write_text(yaml.safe_dump({project.name: {"target": "a", "outputs": {"a": output}}}))

        def build(window: dict[str, object] | None) -> Run:
            variables = yaml.safe_dump({"window": window, "tieout_as_of": _AS_OF})
            secret = {"DBT_ENV_SECRET_PGPASSWORD": servers.PASSWORD}
            run = measure(BIN / "dbt", "build", "--vars", variables, cwd=project, env=secret)
            run.sql_seconds = sql_seconds(project)
            with connection.cursor() as cursor:
                cursor.execute(_ANSWER, [_AS_OF - datetime.timedelta(days=_LAST_DAYS if window else 366)])
                (found, planted), *_ = cursor.fetchall()
            connection.commit()
            check("tieout on PostgreSQL", {"checked": found}, {"checked": planted})
            return run

        jobs = {"whole": partial(build, None), "window": partial(build, {"column": "booked_on", "days": _LAST_DAYS})}
        whole, window = in_turns(jobs, rounds).values()
    show_ratio("SQL time of the window against the whole", window.sql_seconds, whole.sql_seconds, 0.2)


_ANSWER = """
    select
        (select sum(row_count)::integer from tieout.pair__summary where side = 'left' and outcome <> 'not_checked'),
        (select count(*)::integer from pair.a where booked_on > $1)
"""


def _load(server: servers.Server, cursor: Any, table: str, pair: Pair, path: Path) -> None:
    readable = shutil.copy(path, server.folder)
    columns = ", ".join(f"{name} {type_.replace('double', 'float8')}" for name, (type_, _) in pair.columns.items())
    for statement in (
        "create schema if not exists pair",
        f"create table {table} ({columns})",
        f"copy {table} from '{readable}' (format csv, header)",
        f"alter table {table} add primary key ({KEY})",
        f"create index on {table} (booked_on)",
        f"analyze {table}",
    ):
        cursor.execute(statement)
