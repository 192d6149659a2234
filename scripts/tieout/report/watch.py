"""What `tieout watch` has found since the last build that checked every row."""

import datetime
import glob
import json
from collections import Counter
from pathlib import Path
from typing import Any

from tieout.base.sql import quoted
from tieout.macros import finding
from tieout.report.check import WATCH_TERMS, Check, Table
from tieout.runlog.stop import Stop
from tieout.runlog.watch_log import AGREEMENTS
from tieout.warehouse.connection import Warehouse
from tieout.warehouse.duck import DuckWarehouse

_LINE = """{
    "at": 'timestamp', event: 'text', watch_id: 'text', key: 'json', outcome: 'text', reason: 'text', fields: 'json',
    accepted: 'boolean', action: 'text', decision: 'text', place: 'text', state: 'text', outcomes: 'json',
    received: 'bigint', checked: 'bigint', repeats: 'bigint', set_aside: 'bigint', pending: 'bigint'
}"""
# A watcher writes its counts at least once a minute.
_SILENCE = datetime.timedelta(minutes=5)


def watch_check(warehouse: Warehouse, name: str, path: Path, *, with_tables: bool, counts_only: bool) -> Check | None:
    """None if the reconciliation is not watched, or its watcher stopped before that build."""
    if not (path.is_file() and isinstance(warehouse, DuckWarehouse)):
        return None
    builds = warehouse.history(
        "tieout_runs", "name = ? and standing = 'counted' and shard is null and window_start is null", [name]
    )
    since = max((build["run_at"] for build in builds), default=datetime.datetime.min)
    log = _load(warehouse, name, path, since)
    watchers = warehouse.records(f"select * from {log} where event = 'counts' order by number")
    if not watchers or (watchers[-1]["state"] == "stopped" and watchers[-1]["at"] < since):
        return None
    latest = watchers[-1]
    watchers = [watcher for watcher in watchers if watcher["at"] >= since]
    # What an earlier watcher left pending came again to a later one.
    for watcher in watchers[:-1]:
        if watcher["state"] == "stopped" or _is_silent(watcher):
            watcher.update(received=watcher["received"] - watcher["pending"], pending=0)
    standings = dict(warehouse.rows(f"select status, count(*) from ({_findings(log)}) group by all order by all"))
    ((bad_messages,),) = warehouse.rows(f"select count(*) from {log} where event = 'set_aside'")
    counts: dict[str, Any] = {term: sum(watcher[term] for watcher in watchers) for term in ("received", *WATCH_TERMS)}
    counts["outcomes"] = sum((Counter(json.loads(watcher["outcomes"])) for watcher in watchers), Counter[str]())
    counts["findings"] = standings
    record = {"counts": counts, "rows_checked": counts["checked"], "discrepancies": standings.get("open", 0)}
    record["reasons"] = dict(
        warehouse.rows(f"select reason, count(*) from {log} where event = 'set_aside' group by 1 order by 1")
    )

    is_silent = _is_silent(latest)
    doubts = {
        (
            f"The watcher has been silent since {latest['at']:%Y-%m-%d %H:%M} UTC, and did not say that it stopped."
        ): is_silent,
        "The watcher waits for a source or the broker.": latest["state"] == "waiting" and not is_silent,
        f"The watcher stopped with messages pending: {latest['pending']:,}.": latest["state"] == "stopped"
        and latest["pending"],
        f"Messages set aside since the last full build: {bad_messages:,}.": bad_messages,
        "No key was found on either side. Check --key-path.": 0 < counts["checked"] == counts["outcomes"]["absent"],
        "No key has been checked yet.": not counts["checked"],
    }
    notes = [note for note, holds in doubts.items() if holds]
    is_conserved = counts["received"] == sum(counts[term] for term in WATCH_TERMS)
    found = {"not_conserved": not is_conserved, "rows": standings.get("open"), "unproved": notes}
    # An open finding stands whatever has become of its watcher.
    found["stale"] = is_silent and not found["rows"]
    record = warehouse.macros.data(
        "_judged", record | {"findings": [finding(code) for code, holds in found.items() if holds]}
    )
    notes = ["The watcher's counts do not add up."] * (not is_conserved) + notes
    # Older watchers kept the stop in the log alone.
    last_word = (
        f"select arg_max(event, number) from {log} where event = 'repair_stopped' "
        "and watch_id = ? or event = 'repair_resumed'"
    )
    if (stop := Stop(path)).holds:
        notes.append(f"Repairs have stopped, because too many keys disagreed. {stop.cure}")
    elif warehouse.rows(last_word, [latest["watch_id"]]) == [("repair_stopped",)]:
        notes.append("Repairs have stopped, because too many keys disagreed.")
    return Check(
        f"{name} (watch)",
        "watch",
        record,
        notes,
        tables=_tables(warehouse, log, path, counts_only) if with_tables else [],
    )


def _is_silent(watcher: dict[str, Any]) -> bool:
    now = datetime.datetime.now(datetime.UTC).replace(tzinfo=None)
    return bool(watcher["state"] != "stopped" and now - watcher["at"] > _SILENCE)


def _load(warehouse: DuckWarehouse, name: str, path: Path, since: datetime.datetime) -> str:
    """Each watcher's last counts, and the other lines from that moment on. A line that a kill cut short is skipped."""
    table = quoted(f"{name} watch")
    lines = (
        f"select * from read_json($path, format = 'newline_delimited', columns = {_LINE}, ignore_errors = true, "
        "hive_partitioning = false, maximum_object_size = 100000000) with ordinality"
    )
    warehouse.connection.execute(
        f"""
        create or replace temporary table {table} as
        select * rename (ordinality as number) from ({lines}) where event <> 'counts' and "at" >= $since
        union all by name
        select * rename (ordinality as number) from ({lines}) where event = 'counts'
        qualify row_number() over (partition by watch_id order by ordinality desc) = 1
        """,
        {"path": glob.escape(str(path)), "since": since},
    )
    return table


def _findings(log: str) -> str:
    """One row for each key that was found to disagree, as it now stands."""
    return f"""
        select
            case
                when arg_max(outcome, number) in {AGREEMENTS}
                    then if(arg_max(event, number) = 'repair', 'repaired', 'cleared')
                when arg_max(coalesce(accepted, false), number) filter (event = 'finding') then 'accepted'
                else 'open'
            end as status,
            key::text as key,
            arg_max(outcome, number) filter (event = 'finding') as outcome,
            date_trunc('second', min("at")) as first_seen,
            date_trunc('second', max("at") filter (event = 'finding')) as last_seen,
            arg_max(concat_ws(': ', decision, reason), number) filter (event = 'repair') as repair,
            arg_max_null(coalesce(fields::text, reason), number) filter (event = 'finding') as detail
        from {log}
        where event in ('finding', 'repair', 'cleared')
        group by key
        having bool_or(event = 'finding')
    """


def _tables(warehouse: Warehouse, log: str, path: Path, counts_only: bool) -> list[Table]:
    queries = {
        "Findings by outcome": (
            f"select status, outcome, count(*) as keys from ({_findings(log)}) group by all order by all"
        )
    }
    if not counts_only:
        queries["Findings"] = f"select * from ({_findings(log)}) order by status <> 'open', first_seen, key"
        queries["Set aside"] = f"""
            select date_trunc('second', "at") as "at", place, reason, key::text as key
            from {log} where event = 'set_aside' order by number
        """
    rest = f"select * from read_json('{path.parent.name}/{path.name}', ignore_errors = true, sample_size = -1)"
    totals = {title: warehouse.rows(f"select count(*) from ({sql})")[0][0] for title, sql in queries.items()}
    return [Table(title, sql, totals[title], rest) for title, sql in queries.items() if totals[title]]
