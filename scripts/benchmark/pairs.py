"""Generates the pairs of exports, each with the answer that was planted in it."""

from dataclasses import dataclass
from pathlib import Path

import duckdb

KEY = "id"

# Each column's type, and its value in row i.
COLUMNS = {
    KEY: ("text", "'ORD-' || lpad(i::varchar, 10, '0')"),
    "customer": ("bigint", "hash(i, 1) % 1000000"),
    "quantity": ("integer", "hash(i, 2) % 50"),
    "amount": ("decimal(18,2)", "(hash(i, 3) % 10000000)::bigint * 0.01"),
    "fee": ("decimal(9,2)", "(hash(i, 4) % 10000)::bigint * 0.01"),
    "weight": ("double", "hash(i, 5) % 100000 / 1000"),
    "currency": ("text", "['EUR', 'USD', 'GBP'][(1 + hash(i, 6) % 3)::integer]"),
    "status": ("text", "['paid', 'open', 'void', 'refunded'][(1 + hash(i, 7) % 4)::integer]"),
    "booked_on": ("date", "date '2025-01-01' + (hash(i, 8) % 365)::integer"),
    "paid_at": ("timestamp", "timestamp '2025-01-01' + to_seconds((hash(i, 9) % 31000000)::bigint)"),
    "is_gift": ("boolean", "hash(i, 10) % 2 = 0"),
    "email": ("text", "case when hash(i, 11) % 5 > 0 then 'user' || hash(i, 12) % 5000000 || '@example.com' end"),
    "note": (
        "text",
        "'Leave with the neighbour at number ' || hash(i, 13) % 200 || ' if nobody is in. "
        "Reference ' || md5(i::varchar)",
    ),
}
# A changed row differs in one field. These take turns, and one goes to or from NULL.
_CHANGES = {
    "amount": "{} + 1",
    "status": "upper({})",
    "paid_at": "{} + interval 1 hour",
    "email": "case when {} is null then 'nobody@example.com' end",
    "note": "{} || ' '",
}


@dataclass(frozen=True)
class Pair:
    """One row in 2,000 is missing from each side, and one in `changed_every` is changed."""

    name: str
    rows: int
    suffix: str = "parquet"
    changed_every: int = 100
    extra_columns: int = 0
    repeats: int = 0
    """How many more rows on each side share one key."""

    @property
    def columns(self) -> dict[str, tuple[str, str]]:
        kinds = [name for name in COLUMNS if name not in (KEY, "note")]
        extra = {f"{kinds[n % len(kinds)]}_{n}": COLUMNS[kinds[n % len(kinds)]] for n in range(self.extra_columns)}
        return COLUMNS | {
            name: (type_, sql.replace("hash(i,", f"hash(i + {n + 1},"))
            for n, (name, (type_, sql)) in enumerate(extra.items())
        }

    @property
    def answer(self) -> dict[str, int]:
        one_sided = self.rows // 2000
        different = self.rows - 2 * one_sided if self.changed_every == 1 else self.rows // self.changed_every
        answer = {"left_only": one_sided, "right_only": one_sided, "different": different}
        return answer | {"matched": self.rows - 2 * one_sided - different, "duplicate_key": self.repeats}

    def paths(self, folder: Path) -> tuple[Path, Path]:
        return folder / f"{self.name}_a.{self.suffix}", folder / f"{self.name}_b.{self.suffix}"

    def write(self, folder: Path) -> None:
        assert self.rows % 2000 == 0
        with duckdb.connect(config={"memory_limit": "12GB", "temp_directory": str(folder / "spill")}) as connection:
            connection.execute("set enable_progress_bar = false")
            for side, path in enumerate(self.paths(folder)):
                is_kept = f"i >= {self.rows} or i % 2000 <> {1 + side}"
                order = (
                    f"select i from range({self.rows + self.repeats}) as t (i) "
                    f"where {is_kept} order by hash(i + 99, {side})"
                )
                connection.execute(f"create or replace table shuffled as {order}")
                target = str(path).replace("'", "''")
                connection.execute(
                    f"copy (select {', '.join(self._values(is_changed=side == 1))} from shuffled) to '{target}'"
                )

    def _values(self, *, is_changed: bool) -> list[str]:
        values = {name: sql for name, (_, sql) in self.columns.items()}
        values[KEY] = f"case when i < {self.rows} then {values[KEY]} else 'REPEATED' end"
        for turn, (name, change) in enumerate(_CHANGES.items() if is_changed else ()):
            is_turn = f"i % {self.changed_every} = 0 and i // {self.changed_every} % {len(_CHANGES)} = {turn}"
            values[name] = f"case when {is_turn} then {change.format(f'({values[name]})')} else {values[name]} end"
        return [f"cast({sql} as {self.columns[name][0]}) as {name}" for name, sql in values.items()]
