"""Amounts and dates as a spreadsheet writes them when it saves a report again. Only what has one reading is taken."""

import datetime
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from decimal import Decimal

from tieout.macros import Macros

# Processors write no currency sign, so one comes from the cell's format, and the row's currency column is what counts.
_CURRENCY_SIGN = re.compile(r"kr\.|" + Macros({}).data("_currency_spellings")["sign"])
_OUTER_SIGN = re.compile(rf"^(\D*?)(?:{_CURRENCY_SIGN.pattern})|(?:{_CURRENCY_SIGN.pattern})(?=\D*$)")
_SIGNED = re.compile(r"\((?P<bracketed>.+)\)|[-−](?P<led>.+)|(?P<trailed>.+)[-−]|\+?(?P<positive>.+)")
_SPACED = re.compile(r"\d{1,3}(?:[\s'’]\d{3})+(?:[.,]\d*)?")
_PLAIN = re.compile(r"-?\d{1,18}(?:\.\d{1,2})?", re.ASCII)
_EITHER_MARK = re.compile(r"[1-9]\d{0,2}([.,])\d{3}", re.ASCII)
_DRESSED_SERIAL = re.compile(r"([0-9]+|[1-9][0-9]{0,2}(?:[.,\s'’][0-9]{3})+)(?:[.,]00?)?")
_DECIMAL_COMMA = "decimal comma"
_NUMBERS = {
    mark: re.compile(
        rf"(?:\d{{1,18}}(?:[{mark}]\d{{0,18}})?|[{mark}]\d{{1,18}})(?:[eE][-+]\d\d?)?"
        rf"|[1-9]\d{{0,2}}(?:[{other}]\d{{2,3}}){{0,4}}[{other}]\d{{3}}(?:[{mark}]\d{{1,18}})?",
        re.ASCII,
    )
    for mark, other in ((".", ","), (",", "."))
}

_TIME = re.compile(r",?[ T]+\d\d?:\d\d.*")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?(?:\s*([AP])M)?", re.IGNORECASE)
_SERIAL_DAY = re.compile(r"[3-7]\d{4}(?:[.,]\d+)?", re.ASCII)
_SERIAL_START = datetime.datetime(1899, 12, 30)
_ORDERS = [
    ["%d %m %Y", "%d %m %y", "%d %b %y"],
    ["%m %d %Y", "%m %d %y", "%d %b %y"],
    ["%y %m %d", "%d %b %y"],
]
_CLEAR_DATES = ["%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]


def amount(text: str, marks: Collection[str] = (), *, is_whole: bool = False) -> Decimal | None:
    """None if it is no amount. 1,234 and 1.234 are told apart by the `marks` of the file's other amounts, or by a
    currency that `is_whole`. Failing those, only 1.234 is taken, as the processor would have written it."""
    if _PLAIN.fullmatch(text):
        return Decimal(text)
    sign, digits = _undressed(text)
    if digits in ("-", "–"):
        # The accounting format's zero.
        return Decimal(0)
    mark = next((mark for mark, number in _NUMBERS.items() if number.fullmatch(digits)), None)
    if either := _EITHER_MARK.fullmatch(digits):
        mark = "," if _DECIMAL_COMMA in marks else "."
        if either[1] != mark and not is_whole and either[1] not in marks:
            return None
    if not mark:
        return None
    number = Decimal(sign + digits.replace("," if mark == "." else ".", "").replace(",", "."))
    # 1.2E+07 has lost digits.
    return number if int(number.as_tuple().exponent) <= 0 else None


def marks_in(text: str) -> set[str]:
    """What an amount shows of its file: that it has a decimal comma, and the mark that groups its digits."""
    digits = _undressed(text)[1] if "," in text else ""
    readings = [mark for mark, number in _NUMBERS.items() if number.fullmatch(digits)]
    if readings == [","]:
        return {_DECIMAL_COMMA, "."} if "." in digits else {_DECIMAL_COMMA}
    return {","} if readings == ["."] else set()


def currency_sign(text: str) -> str:
    sign = _CURRENCY_SIGN.search(text)
    return sign[0] if sign else ""


def clock(text: str) -> str:
    """The time of day in a text, in a spelling that sorts. Empty if it has none."""
    if not (found := _CLOCK.search(text)):
        return ""
    hour = int(found[1]) % 12 + 12 * (found[4].upper() == "P") if found[4] else int(found[1])
    return f"{hour:02}:{found[2]}:{found[3] or '00'}"


def serial(text: str) -> str:
    """A whole number that was saved as 41.0 or 1,128."""
    dressed = None if text.isalnum() else _DRESSED_SERIAL.fullmatch(text)
    return re.sub(r"\D", "", dressed[1]) if dressed else text


def _undressed(text: str) -> tuple[str, str]:
    signed = _SIGNED.fullmatch(_OUTER_SIGN.sub(r"\1", text, count=1).strip())
    digits = signed[str(signed.lastgroup)].strip() if signed else ""
    sign = "-" if signed and signed.lastgroup != "positive" else ""
    return sign, re.sub(r"[\s'’]", "", digits) if _SPACED.fullmatch(digits) else digits


def date_of(text: str) -> str:
    """A time's date, as it is written. A spreadsheet's serial number becomes its day."""
    if _SERIAL_DAY.fullmatch(text):
        seconds = round(Decimal(text.replace(",", ".")) * 24 * 60 * 60)
        return (_SERIAL_START + datetime.timedelta(seconds=seconds)).date().isoformat()
    return _TIME.sub("", text).rstrip()


def iso_days(dates: Iterable[str]) -> dict[str, str]:
    """Each of a file's dates that has one reading, given that all of them put day and month in the same order."""
    readings = {date: [_parsed(date, [*_CLEAR_DATES, *order]) for order in _ORDERS] for date in dates}
    orders = [index for index in range(len(_ORDERS)) if all(days[index] for days in readings.values() if any(days))]
    found = {date: {days[index] for index in orders} for date, days in readings.items()}
    return {date: day for date, days in found.items() if len(days) == 1 and (day := days.pop())}


def _parsed(date: str, formats: list[str]) -> str | None:
    for layout in formats:
        with suppress(ValueError):
            return datetime.datetime.strptime(re.sub(r"[-/., ]+", " ", date), layout).date().isoformat()
    return None


def is_iso(text: str) -> bool:
    try:
        return len(text) == len("2026-03-31") and bool(datetime.date.fromisoformat(text))
    except ValueError:
        return False
