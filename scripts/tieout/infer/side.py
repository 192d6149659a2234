"""One export named on the command line, with the flags that say how to read it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from tieout.base.errors import TieoutError, hint
from tieout.base.terminal import say
from tieout.infer import origins
from tieout.infer.options import Reading, flag
from tieout.infer.survey import Values
from tieout.sources import databases
from tieout.sources.landing.export import Export
from tieout.sources.names import Names
from tieout.sources.options import Options
from tieout.sources.places import pipes
from tieout.sources.places.finder import is_url
from tieout.sources.readers import OnHeader
from tieout.warehouse.scratch import Scratch

NUMBERS = ("integer", "decimal", "float")
TIMES = ("date", "timestamp", "timestamptz")
WIDE = 100

_APPLIES_TO = {
    "decimal_mark": NUMBERS,
    "minor_units": NUMBERS,
    "negative": NUMBERS,
    "date_format": TIMES,
    "timezone": TIMES[1:],
    "repeated_hour": TIMES[1:],
}
READING_OPTIONS = [*(name for name in Options.names() if name not in ("path", "layout")), *_APPLIES_TO, "null_if"]


def no_column(place: str, name: str, columns: Sequence[str]) -> TieoutError:
    return TieoutError(
        f"{place} names '{name}', which is no column.{hint(name, columns)} The columns are: {', '.join(columns)}."
    )


class Side:
    export: Export

    def __init__(self, scratch: Scratch, reading: Reading) -> None:
        self.label, self.name = label, side = reading.label, reading.side
        self.warnings: list[str] = []
        self.sensitive: set[str] = set()
        self._applied: set[str] = set()
        self._scratch, self._is_quiet = scratch, reading.is_quiet
        self._prefix = f"{side}_" if side else ""
        self._own_flags = defaultdict(list, reading.own)
        self._flags = defaultdict(list, reading.shared)
        self._flags |= {name: self._flags[name] + texts for name, texts in reading.own.items()}
        self.source: dict[str, Any] = {"path": label}
        for name in Options.names():
            if given := self._own_flags[name] or self._flags[name]:
                given = [",".join(given)] if name == "columns" else given
                self.source[name] = given if name in ("trailer", "control") and len(given) > 1 else given[-1]
        if not (is_url(label) or self._own_flags["credentials_env"]):
            self.source.pop("credentials_env", None)
        if "url_env" in self.source:
            del self.source["path"]
            if "query" not in self.source:
                self.source.setdefault("table", label)
        self.pipe = pipes.identity(label) if "path" in self.source else None
        if self.pipe and not reading.may_be_piped:
            raise TieoutError(f"{label} is a pipe, and this command needs a file that lasts. Save it as one.")
        self._is_taken_for_csv = bool(self.pipe) and not (Path(label).suffix or "format" in self.source)
        if self._is_taken_for_csv:
            self.source["format"] = "csv"
        if problem := scratch.macros.text("_holds_secret", {"path": label, **self.source}):
            with self.blamed():
                raise TieoutError(f"the command line {problem}")
        # The macros land it again, and must take the same day.
        if reading.as_of and "{as_of" in label:
            scratch.variables["tieout_as_of"] = reading.as_of
        self._batch = scratch.macros.text("_as_of")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """An error says which side it is about, as both may have one file or table name."""
        try:
            yield
        except (TieoutError, duckdb.Error) as error:
            if self._is_taken_for_csv and isinstance(error, TieoutError):
                error.args = (f"{error} A pipe is read as plain CSV, unless {flag(self._prefix + 'format')} is given.",)
            if not self.name:
                raise
            kind = type(error) if isinstance(error, TieoutError) else TieoutError
            # The flag for both sides may break the other.
            message = str(error).replace("(--header-row)", f"(--header-row, or --{self.name}-header-row for this side)")
            raise kind(f"{self.name} side: {message}") from None

    def assume_flag(self, name: str, header: str, value: str) -> None:
        """For a column of which no flag says otherwise."""
        if not self._given(name, header):
            self._flags[name] = [*self._flags[name], f"{header}={value}"]
            self._values.pop(header, None)

    def dated_options(self) -> Options:
        return Options.parse(self.source).dated(self._batch)

    def land_ahead(self, hints: Callable[[], Sequence[str] | None]) -> None:
        """In another thread: hashes its files, and lands them if `hints` come. `land` then says what is wrong."""
        with suppress(TieoutError):
            if not databases.reads(options := self.dated_options()):
                self._scratch.service.lander.hashes(options)
                if given := hints():
                    self._scratch.service.lander.land(options, hints=given)

    def land(self, hints: Sequence[str], on_header: OnHeader | None = None) -> None:
        with self.blamed():
            self.options = self.dated_options()
            self.export = self._scratch.service.lander.land(self.options, hints=hints, on_header=on_header)
        self.assume([])

    def assume(self, headers: Sequence[str]) -> None:
        """Gives an export that has no records these columns."""
        with self.blamed():
            self.landing = self.export.describe(headers)
        self._values: dict[str, Values] = {}
        self.headers = list(self.export.columns)
        self._names = Names(self.headers)

    def warn(self, *warnings: str) -> None:
        """Says these now, or else the reader's own, and keeps them for the verdict."""
        for warning in warnings or self.export.warnings:
            if not self._is_quiet:
                say(f"tieout: warning: {warning}")
            self.warnings.append(warning)

    def stored_type(self, header: str) -> str | None:
        """The column's type, where it was landed with one."""
        columns = [column for column in self.export.columns[header] if column]
        is_typed = all(part.landed.manifest.is_typed for part in self.export.parts) and not any(
            column.kind for column in columns
        )
        return self.export.type_of(header) if is_typed and len({column.type for column in columns}) == 1 else None

    def kind(self, header: str) -> str | None:
        """What the source says a column of text holds."""
        kinds = {column.kind for column in self.export.columns[header] if column}
        return kinds.pop() if len(kinds) == 1 else None

    def title(self, header: str) -> str:
        return self.export.titles.get(header, header)

    def may_hold_bytes(self, header: str) -> bool:
        return any(column.is_binary or column.type == "BLOB" for column in self.export.columns[header] if column)

    def spells_numbers(self, header: str) -> bool:
        """Whether a flag says that the column's text is numbers as people write them."""
        return bool(self._given("decimal_mark", header) or self._given("negative", header))

    def values(self, header: str) -> Values:
        if header not in self._values:
            null_if, negative = self._given("null_if", header), next(reversed(self._given("negative", header)), None)
            cells = partial(self._scratch.macros.data, "_cells_of_column", self.landing, header, null_if)
            # A wide file takes longer to open than a column takes to copy.
            copy = f"{self.name} cells" if len(self.headers) > WIDE else None
            self._values[header] = Values(self._scratch, cells, negative, copy, masked=header in self.sensitive)
        return self._values[header]

    def column_options(self, header: str, type_name: str, *, strict: bool = False) -> dict[str, Any]:
        """normalize's options for one column: from the flags, or else settled from its values."""
        family = self._scratch.macros.type(type_name)["family"]
        options: dict[str, Any] = {} if type_name == "text" else {"type": type_name}
        if null_if := self._given("null_if", header):
            options["null_if"] = null_if
        for name, families in _APPLIES_TO.items():
            # A flag that names its column is passed on even so, for normalize to say why it cannot apply.
            if given := self._given(name, header, unnamed=family in families):
                self._applied.add(name)
                options["format" if name == "date_format" else name] = (
                    int(given[-1]) if given[-1].isdecimal() else given[-1]
                )
        if strict := strict and not (family in NUMBERS and self.spells_numbers(header)):
            options["strict"] = True
        if self.export.type_of(header) != "VARCHAR":
            return options
        with self.blamed():
            place = f"{self.label}, column '{header}'"
            if (
                family in NUMBERS
                and not strict
                and "decimal_mark" not in options
                and (mark := self.values(header).decimal_mark(place, self._flag("decimal_mark")))
            ):
                options["decimal_mark"] = mark
            if (
                family in TIMES
                and "format" not in options
                and (formats := self.values(header).date_formats(place, self._flag("date_format")))
            ):
                options["format"] = formats[0] if len(formats) == 1 else formats
        return options

    def settled(self, header: str, options: dict[str, Any]) -> list[str]:
        """What column_options took from the values, in words."""
        found = []
        mark = None if self._given("decimal_mark", header) else options.get("decimal_mark")
        if mark == ",":
            found.append("with a decimal comma")
        elif mark and self.values(header).have_commas():
            found.append("with commas between thousands")
        if (formats := options.get("format")) and not self._given("date_format", header):
            found.append(f"as {formats if isinstance(formats, str) else ' or '.join(formats)}")
        return found

    def check_value_flags(self, others: Sequence[str] = ()) -> None:
        """`others` are the other side's headers, which a flag for both sides may name."""
        for name in sorted(self._flags.keys() - Options.names()):
            for text in self._flags[name]:
                column = text.rpartition("=")[0]
                known = self.headers if text in self._own_flags[name] else [*self.headers, *others]
                if column and Names(known).find(column) is None:
                    if text not in self._own_flags[name]:
                        raise no_column(flag(name), column, list(dict.fromkeys(known)))
                    with self.blamed():
                        raise no_column(flag(self._prefix + name), column, known)
                if name == "minor_units" and not column:
                    raise TieoutError(f"{flag(name)} {text}: name the column too, as in {flag(name)} amount={text}.")

    def check_flags_applied(self, *others: "Side") -> None:
        """A flag that suits nothing would leave undone what the user takes for done."""
        for name in (*Options.names(), *_APPLIES_TO):
            sides = [self] if self._own_flags[name] else [self, *others]
            if not self._flags[name] or any(side._takes(name) for side in sides):
                continue
            given = flag(self._prefix + name if self._own_flags[name] else name)
            labels = " or ".join(side.label for side in sides)
            suited = origins.SUITS[name].words if name in origins.SUITS else "files"
            problem = TieoutError(
                f"{given} applies to no column of {labels}, as none has a type that takes {flag(name)}. "
                "Give one a --type."
                if name in _APPLIES_TO
                else f"{given} does not apply to {labels}: {flag(name)} is for {suited}. Remove it."
            )
            if len(sides) > 1:
                raise problem
            with self.blamed():
                raise problem

    def _takes(self, name: str) -> bool:
        return name in self._applied if name in _APPLIES_TO else origins.takes(self.export, self.options, name)

    def _given(self, name: str, header: str, *, unnamed: bool = True) -> list[str]:
        """A flag's values for a column, the most particular last."""
        parts = [text.rpartition("=") for text in self._flags[name]]
        general = [value for column, _, value in parts if not column and unnamed]
        return general + [value for column, _, value in parts if column and self._names.find(column) == header]

    def _flag(self, name: str) -> str:
        return f"{flag(name)} or {flag(self._prefix + name)}" if self._prefix else flag(name)
