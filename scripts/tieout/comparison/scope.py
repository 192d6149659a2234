"""Among many tables, a flag names TABLE.COLUMN, where TABLE may be a pattern, or a COLUMN of any table that has it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tieout.base.errors import TieoutError, hint
from tieout.comparison.options import Comparison
from tieout.infer.options import Reading, assignments, flag
from tieout.sources.landing.tables import matches
from tieout.sources.names import Names
from tieout.sources.options import Options

_LISTS = ("key", "trim", "ignore_case", "ignore", "sensitive", "total", "by")
_ASSIGNED = ("rename", "type", "tolerance", "relative_tolerance")


class Scope:
    def __init__(self, asked: Comparison, tables: Sequence[str]) -> None:
        self._asked = asked
        self._flags = {name: _spread(getattr(asked, name)) for name in _LISTS}
        self._flags |= {name: list(getattr(asked, name)) for name in _ASSIGNED}
        targets = [(name, text) for name in _LISTS for text in self._flags[name]]
        targets += [(name, column) for name in _ASSIGNED for column, _ in assignments(name, self._flags[name])]
        for flags in (asked.left.own, asked.right.own, asked.left.shared):
            values = [(name, text) for name in flags.keys() - Options.names() for text in flags[name]]
            targets += [(name, column) for name, text in values if (column := text.rpartition("=")[0])]
        self._unused = dict.fromkeys(targets)
        for name, target in targets:
            if "." in target and not any(_column_in(table, target) for table in tables):
                table = target.rpartition(".")[0]
                raise TieoutError(
                    f"{flag(name)} {target}: no table matches '{table}'.{hint(table, tables)} "
                    f"For a column with a dot in its name, write *.{target}."
                )

    def narrowed(self, table: str, readings: Mapping[str, Reading], headers: Sequence[str]) -> Comparison:
        """The flags for one table."""
        renamed = [text.rpartition("=")[2] for text in self._flags["rename"]]
        known = Names([*headers, *renamed])

        def own(name: str, target: str) -> str | None:
            column = _column_in(table, target) if "." in target else target
            # A table's own flag is passed on even so, for the plan to say that it has no such column.
            if column and (known.find(column) or target.lower() == f"{table}.{column}".lower()):
                self._unused.pop((name, target), None)
                return column
            return None

        def assigned(name: str, texts: Sequence[str]) -> list[str]:
            parts = (text.rpartition("=") for text in texts)
            return [
                f"{column}={value}" if target else value
                for target, _, value in parts
                if not target or (column := own(name, target))
            ]

        def values(flags: Mapping[str, list[str]]) -> dict[str, list[str]]:
            return {name: texts if name in Options.names() else assigned(name, texts) for name, texts in flags.items()}

        given: dict[str, Any] = {name: assigned(name, self._flags[name]) for name in _ASSIGNED}
        given |= {name: [column for text in self._flags[name] if (column := own(name, text))] for name in _LISTS[1:]}
        # A table's own key comes before that of all tables, which holds only where all its columns are.
        bare = [text for text in self._flags["key"] if "." not in text]
        dotted = [column for text in self._flags["key"] if "." in text and (column := own("key", text))]
        fitting = [own("key", text) for text in bare] if all(map(known.find, bare)) else []
        given["key"] = dotted or fitting
        given |= {
            side: replace(each, own=values(each.own), shared=values(each.shared)) for side, each in readings.items()
        }
        return replace(self._asked, **given)

    def secrets_to_come(self, table: str, headers: Sequence[str]) -> list[str]:
        """The columns that would be sensitive in a table, if it had them."""
        columns = (_column_in(table, target) if "." in target else target for target in self._flags["sensitive"])
        return [column for column in dict.fromkeys(columns) if column and not Names(headers).find(column)]

    def check_all_used(self) -> None:
        for name, target in self._unused:
            others = " together with the other --key columns" * (name == "key" and len(self._flags["key"]) > 1)
            raise TieoutError(
                f"{flag(name)} names '{target}', which is a column of no table that was compared{others}."
            )


def _spread(texts: Sequence[str]) -> list[str]:
    """orders.id,line as orders.id and orders.line."""
    targets = []
    for text in texts:
        table = ""
        for part in text.split(","):
            table = part.rpartition(".")[0] or table
            targets.append(part if "." in part or not table else f"{table}.{part}")
    return targets


def _column_in(table: str, target: str) -> str | None:
    """What follows the table's name, which may have a dot itself."""
    dots = [index for index, letter in enumerate(target) if letter == "."]
    return next((target[index + 1 :] for index in dots if matches(table, target[:index])), None)
