"""A source's `meta.tieout`."""

import codecs
import datetime
import re
from dataclasses import dataclass, fields, replace
from typing import Any

from tieout.base import limits
from tieout.base.errors import TieoutError

NO_HEADER = 0
_DATE = re.compile(r"\{as_of([^{}]*)\}")
_CHOICES = {"quoting": ("strict", "loose"), "short_rows": ("reject", "pad"), "layout": ("table", "report")}


@dataclass(frozen=True)
class Options:
    path: str | None = None
    format: str | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    quote: str = '"'
    escape: str | None = None
    quoting: str = "strict"
    header_row: int | None = None
    """NO_HEADER, or the header's row from 1."""
    columns: tuple[str, ...] = ()
    short_rows: str = "reject"
    layout: str = "table"
    """A report's titles are landed too, as they may state figures."""
    widths: tuple[int, ...] = ()
    sheet: str | None = None
    records: str | None = None
    delta_version: int | None = None
    trailer: tuple[str, ...] = ()
    control_file: str | None = None
    control: tuple[str, ...] = ()
    credentials_env: str | None = None
    url_env: str | None = None
    table: str | None = None
    query: str | None = None

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def parse(cls, given: dict[str, Any]) -> "Options":
        options = cls(**{name: _checked(name, value) for name, value in given.items() if value is not None})
        if bool(options.path) == bool(options.url_env):
            raise TieoutError("give either path, for files, or url_env, for a database.")
        if options.table and options.query:
            raise TieoutError("give either table or query, not both.")
        if options.control and not options.control_file:
            raise TieoutError("control says what to find in a side file. Name that file in control_file.")
        if options.url_env and (options.trailer or options.control_file):
            raise TieoutError("trailer and control_file are for files, and would not be checked. Remove them.")
        if options.credentials_env and "://" not in str(options.path):
            raise TieoutError("credentials_env is for a path that is a URL. Remove it.")
        if options.columns and options.header_row != NO_HEADER:
            raise TieoutError(
                "columns names the columns of a file with no header. Set header_row (--header-row) to none."
            )
        if options.separator and options.separator in (options.quote, options.escape):
            raise TieoutError("separator must be another character than quote and escape.")
        # A quote that escapes a quote is the usual doubling.
        return replace(options, escape=None) if options.escape == options.quote else options

    def dated(self, batch: str) -> "Options":
        """With the batch's day where its path or its side file says {as_of}, {as_of-1} or {as_of:%Y/%m/%d}."""

        def written(found: re.Match[str]) -> str:
            if not (parts := re.fullmatch(r"([-+]\d{1,4})?(?::(.*%.*))?", found[1])):
                raise TieoutError(f"{found[0]} is no date. Write {{as_of}}, {{as_of-1}} or {{as_of:%Y%m%d}}.")
            moment = datetime.datetime.fromisoformat(batch) + datetime.timedelta(days=int(parts[1] or 0))
            return moment.strftime(parts[2] or "%Y-%m-%d")

        path, control_file = (text and _DATE.sub(written, text) for text in (self.path, self.control_file))
        return replace(self, path=path, control_file=control_file)


def _checked(name: str, value: Any) -> Any:
    def expect(holds: object, wanted: str) -> None:
        if not holds:
            raise TieoutError(f"{name} is {value!r}. It must be {wanted}.")

    if name == "header_row":
        if str(value).lower() == "none":
            return NO_HEADER
        expect(str(value).isdecimal() and int(value) > 0, "a row's number, from 1, or 'none'")
        return int(value)
    if name == "columns":
        names = value.split(",") if isinstance(value, str) else value
        are_names = isinstance(names, list) and names and all(type(each) in (str, int) for each in names)
        expect(are_names, "a list of names, such as id,day,amount")
        return tuple(map(str, names))
    if name == "delta_version":
        expect(re.fullmatch("[0-9]{1,18}", str(value)), "a whole number, from 0")
        return int(value)
    if name == "widths":
        texts = [str(each).strip() for each in (value if isinstance(value, list) else str(value).split(","))]
        are_widths = texts and all(re.fullmatch("[0-9]{1,18}", text) and int(text) for text in texts)
        expect(are_widths, "each column's number of characters, such as 10,8,12")
        limits.check_columns(len(texts))
        expect(sum(map(int, texts)) <= limits.LINE_CHARACTERS, f"at most {limits.LINE_CHARACTERS:,} characters in all")
        return tuple(map(int, texts))
    if name in ("trailer", "control"):
        templates = value if isinstance(value, list) else [value]
        expect(all(isinstance(template, str) for template in templates), "text in quotes, such as 'TOTAL,{rows}'")
        return tuple(templates)
    expect(isinstance(value, str | int), "text")
    text = str(value)
    if name == "separator":
        text = {"tab": "\t", "\\t": "\t"}.get(text, text)
        expect(len(text) == 1 and text.isascii() and text not in '"\r\n', "one character, or 'tab'")
    elif name == "quote":
        text = "" if text == "none" else text
        expect(len(text) <= 1 and text.isascii(), "one character, or 'none'")
    elif name == "escape":
        expect(len(text) == 1 and text.isascii() and not text.isspace(), "one character, such as a backslash")
    elif name in _CHOICES:
        expect(text in _CHOICES[name], " or ".join(map(repr, _CHOICES[name])))
    elif name == "encoding":
        try:
            codecs.decode(b"", text)
            "".encode(text)
        except (LookupError, TypeError):
            expect(False, "the name of an encoding, such as 'utf-8', 'cp1252' or 'utf-16'")
    return text
