"""From two exports and the flags, the arguments of normalize and compare. `diff` runs them; `new` writes them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from queue import SimpleQueue
from typing import Any

import pyarrow as pa

from tieout.base.errors import TieoutError
from tieout.base.terminal import counted
from tieout.comparison.options import Comparison
from tieout.infer import origins
from tieout.infer.column_types import Found, choose_options, options_for
from tieout.infer.options import SIDES, assignments, flag
from tieout.infer.side import NUMBERS, Side, no_column
from tieout.sources.names import Names, fold, names_among, unused_name
from tieout.sources.readers.header import UnclearHeaderError
from tieout.warehouse.scratch import Scratch


def land_both(left: Side, right: Side, named: Sequence[str] = ()) -> None:
    """Each side's header helps to find the other's, as do the columns that are `named`."""
    left_header: SimpleQueue[Sequence[str] | None] = SimpleQueue()
    try:
        with ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(right.land_ahead, lambda: (header := left_header.get()) and [*named, *header])
            try:
                left.land(named, left_header.put)
            finally:
                left_header.put(None)
    except UnclearHeaderError:
        right.land(named)
        left.land([*named, *right.headers])
    else:
        right.land([*named, *left.headers])
    # pyarrow would keep what it used, and DuckDB needs it next.
    pa.default_memory_pool().release_unused()
    # A struct gives its fields, and an unnamed empty column itself, only to a side that has them.
    for side, other in ((left, right), (right, left), (left, right)):
        side.export.offer(other.headers)
        side.assume([])


class Plan:
    def __init__(self, scratch: Scratch, asked: Comparison, *, propose: bool = False) -> None:
        self._macros = scratch.macros
        self._asked = asked
        self.sides = {"left": Side(scratch, asked.left), "right": Side(scratch, asked.right)}
        self.notes: list[str] = []
        """What was taken from the data where no flag said it."""
        self._land()
        self._check_sides_differ(scratch)
        self.headers = self._pair_columns()
        """Each column's header on each side that has it."""
        self._key, self._ignored = self._named("key"), self._named("ignore")
        self._rename_reserved()
        self.one_sided = {
            name: self.sides[next(iter(headers))].label
            for name, headers in self.headers.items()
            if len(headers) == 1 and name not in self._ignored
        }
        self._propose = propose
        self._sensitive = self._with_kin(self._named("sensitive"))
        for name in self._sensitive:
            for side, header in self.headers[name].items():
                self.sides[side].sensitive.add(header)

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(warning for side in self.sides.values() for warning in side.warnings))

    def can_pair_on_key(self) -> bool:
        """Whether both sides have the key's columns, in types that meet."""
        return all(
            len(self.headers[name]) == 2
            and self._macros.call("_types_meet", *(self.columns[side][name].get("type", "text") for side in SIDES))
            for name in self._key
        )

    @cached_property
    def columns(self) -> dict[str, dict[str, dict[str, Any]]]:
        """normalize's argument, for each side."""
        stated = {self._column("type", name): type_name for name, type_name in assignments("type", self._asked.type)}
        columns: dict[str, dict[str, dict[str, Any]]] = {side: {} for side in SIDES}
        measured = set(self._named("total")) | {
            self._column(option, name)
            for option in ("tolerance", "relative_tolerance")
            for name, _ in assignments(option, getattr(self._asked, option))
        }
        for name, headers in self.headers.items():
            found = [(self.sides[side], header) for side, header in headers.items()]
            if name in stated:
                readings = options_for(found, [stated[name]] * len(found))
            elif name in self._ignored or name in self.one_sided:
                types = [self._macros.type(side.stored_type(header) or "text")["name"] for side, header in found]
                readings = options_for(found, types)
            else:
                readings = choose_options(
                    self._macros, found, is_key=name in self._key, is_measured=name in measured, propose=self._propose
                )
            for (side, header), reading in zip(headers.items(), readings, strict=True):
                options = ({"from": header} if header != name else {}) | reading
                if not {"type", "like"} & options.keys() and all(each.export.has_nulls for each in self.sides.values()):
                    options["keep_empty"] = True
                columns[side][name] = options
            if len(found) == 2 and name not in self._ignored:
                self._check_meaning(name, found, [columns[side][name] for side in SIDES])
        left, right = self.sides.values()
        if not self._asked.is_one_of_many:
            left.check_flags_applied(right)
            right.check_flags_applied(left)
        self.notes = [note for side in SIDES for note in self._assumed(self.sides[side], columns[side], stated)]
        return columns

    def _assumed(self, side: Side, columns: dict[str, dict[str, Any]], stated: dict[str, str]) -> list[str]:
        readings = []
        for name, options in columns.items():
            header = options.get("from", name)
            is_chosen = "type" in options and name not in stated and not side.stored_type(header)
            if words := ([f"as {options['type']}"] if is_chosen else []) + side.settled(header, options):
                readings.append(f"'{header}' {' and '.join(words)}")
        notes = [f"read {', '.join(readings)}"] if readings else []
        if titles := side.export.lines["title"]:
            notes.append(f"passed over {counted(titles, 'title row')}")
        return [f"On the {side.name}, tieout {note}." for note in notes]

    def _check_sides_differ(self, scratch: Scratch) -> None:
        left, right = (origins.origins(side.export, side.options, scratch.project) for side in self.sides.values())
        if shared := [name for origin, name in left.items() if origin in right]:
            what = "table" if self.sides["left"].export.parts[0].file is None else "file"
            more = f" and {len(shared) - 1:,} more" if len(shared) > 1 else ""
            self.sides["left"].warn(
                f"both sides read the same {what}, {shared[0]}{more}, which is compared with itself."
            )

    def _check_meaning(self, name: str, found: Found, options: list[dict[str, Any]]) -> None:
        """Reading a number leaves out its currency sign, and reading a time its offset."""
        family = self._macros.type(options[0].get("type", "text"))["family"]
        values = [None if side.export.type_of(header) != "VARCHAR" else side.values(header) for side, header in found]
        if family in NUMBERS:
            left, right = (texts.currency_signs() if texts else {} for texts in values)
            signs = "hidden currencies" if name in self._sensitive else " and ".join(sorted((left | right).values()))
            if left and right and left.keys().isdisjoint(right):
                raise TieoutError(
                    f"column '{name}' has amounts in {signs}, with no currency on both the left and the right side. "
                    "Convert them, or compare the column as text."
                )
            if bool(left) != bool(right):
                side = found[bool(left)][0]
                side.warn(
                    f"'{name}' has amounts in {signs}, but no currency sign on the {side.name}: "
                    "only numbers are compared."
                )
        if family == "timestamp":
            zoned, bare = [], []
            for (side, header), texts, given in zip(found, values, options, strict=True):
                is_instant = self._macros.type(side.export.type_of(header))["family"] == "timestamptz"
                if "timezone" in given or (texts.has_offsets() if texts else is_instant):
                    zoned.append(side)
                if "timezone" not in given and (texts.lack_offsets() if texts else not is_instant):
                    bare.append(side)
            for side in bare if zoned else ():
                side.warn(
                    f"times in '{name}' of {side.label} have no zone: UTC is taken. "
                    f"--{side.name}-timezone says otherwise."
                )

    def compare_options(self) -> dict[str, Any]:
        fields: dict[str, dict[str, Any]] = {}
        for option in ("trim", "ignore_case", "sensitive"):
            for name in self._sensitive if option == "sensitive" else self._named(option):
                fields.setdefault(name, {})[option] = True
        for option in ("tolerance", "relative_tolerance"):
            for name, bound in assignments(option, getattr(self._asked, option)):
                fields.setdefault(self._column(option, name), {})[option] = bound
        options = {
            "key": self._key,
            "fields": fields,
            "ignore": self._ignored,
            "totals": self._named("total"),
            "by": self._named("by"),
            "checks": dict(self._asked.checks),
            "duplicates": self._asked.duplicates,
            "allow_empty": self._asked.allow_empty,
            "shared_columns": self._asked.shared_columns,
        }
        return {name: value for name, value in options.items() if value}

    def _land(self) -> None:
        left, right = self.sides.values()
        if left.pipe and left.pipe == right.pipe:
            raise TieoutError("both sides are one pipe, which can be read only once. Name a file for one of them.")
        named = [name for key in self._asked.key for name in {key, *key.split(",")}]
        land_both(left, right, named + [name for name, _ in assignments("type", self._asked.type)])
        for side, other in ((left, right), (right, left)):
            side.warn()
            side.check_value_flags(other.headers)

    def _pair_columns(self) -> dict[str, dict[str, str]]:
        names = {side: {header: header for header in self.sides[side].headers} for side in SIDES}
        for old, new in assignments("rename", self._asked.rename):
            holders = [(side, header) for side in SIDES if (header := Names(names[side]).find(old))]
            if not holders:
                raise no_column("--rename", old, [*names["left"], *names["right"]])
            for side, header in holders:
                if any(fold(name) == fold(new) and each != header for name, each in names[side].items()):
                    raise TieoutError(
                        f"{side} side: --rename {old}={new}: {self.sides[side].label} has a column '{new}' already. "
                        "Rename that first."
                    )
                names[side] = {new if name == header else name: each for name, each in names[side].items()}
        left, right = (
            {name: self.sides[side].title(name) if name == header else name for name, header in names[side].items()}
            for side in SIDES
        )
        partners = names_among(right, left)
        headers = {name: {"left": header} for name, header in names["left"].items()}
        for name, header in names["right"].items():
            headers.setdefault(partners[name], {})["right"] = header
        # An empty JSON file has no columns at all, and so lacks none.
        for side in SIDES:
            if not self.sides[side].headers:
                for name, found in headers.items():
                    found[side] = name
                self.sides[side].assume(list(headers))
        return headers

    def _rename_reserved(self) -> None:
        """A column named like one of tieout's own gains an underscore."""
        shown = {*self._key, *self._named("by")}
        renamed: dict[str, str] = {}
        taken = self._macros.data("_reserved_among", list(self.headers))
        for name in self.headers:
            is_ours = name in taken["reserved"] or (name in shown and name in taken["in_results"])
            renamed[name] = unused_name(name, [*self.headers, *renamed.values()]) if is_ours else name
        self.headers = {renamed[name]: headers for name, headers in self.headers.items()}
        self._key, self._ignored = [renamed[name] for name in self._key], [renamed[name] for name in self._ignored]

    def _with_kin(self, names: list[str]) -> list[str]:
        """And the columns whose header says the same, or that are fields of theirs."""
        titles = {
            name: {(side, fold(self.sides[side].title(header))) for side, header in headers.items()}
            for name, headers in self.headers.items()
        }
        named = set[tuple[str, str]]().union(*(titles[name] for name in names))
        prefixes = tuple(f"{title}." for _, title in named)
        return [
            name
            for name in self.headers
            if titles[name] & named or any(title.startswith(prefixes) for _, title in titles[name])
        ]

    def _find(self, name: str) -> str | None:
        by_header = {header: column for column, headers in self.headers.items() for header in headers.values()}
        return Names(self.headers).find(name) or by_header.get(Names(by_header).find(name) or "")

    def _column(self, option: str, name: str) -> str:
        if found := self._find(name):
            return found
        raise no_column(flag(option), name, list(self.headers))

    def _named(self, option: str) -> list[str]:
        """The columns that a flag names, one at a time or with commas between."""
        texts = getattr(self._asked, option)
        return [
            self._column(option, name) for text in texts for name in ([text] if self._find(text) else text.split(","))
        ]
