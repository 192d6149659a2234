"""The titles, header and rules of fixed-width text, which a printed report repeats on every page."""

import re
from collections.abc import Sequence

from tieout.sources.names import squeeze
from tieout.sources.options import NO_HEADER
from tieout.sources.readers import Job
from tieout.sources.readers.fixed_fields import Fields
from tieout.sources.readers.grid import header_index
from tieout.sources.readers.header import check_found, commonest, extent, find_header, hits, looks_like_header
from tieout.sources.readers.shapes import Records

_RULE = re.compile(r"(?=.*[-=_─═]{2})[-=_─═+| ]+")
_PAGE_NUMBER = re.compile(r"(?i)(?<=\bpage)\W*\d+")


class Heading:
    def __init__(self, job: Job, fields: Fields, lines: Sequence[str]) -> None:
        self._fields, self._lines = fields, lines
        self.warnings: list[str] = []
        self.unread: list[str] = []
        self._kinds: dict[str, str] = {}
        self._titles: set[str] = set()
        self.header_row = NO_HEADER
        self.rows = [fields.cells(line) for line in lines]
        if job.options.header_row == NO_HEADER:
            return
        self.rows = [[] if _RULE.fullmatch(line) else row for line, row in zip(lines, self.rows, strict=True)]
        index = header_index(job, self.rows) if job.options.header_row else self._find(job.expected)
        self.header_row = index + 1
        self._titles = {_unnumbered(line) for line in lines[:index]}
        self._kinds = {line.rstrip(): "title" for line in lines[: index + 2] if _RULE.fullmatch(line)}
        self._kinds[lines[index].rstrip()] = "header"
        self._check_rule(index)

    def kind_of(self, line: str, *, is_new_page: bool = False) -> str | None:
        """Of a line below the header that is no record."""
        text = line.rstrip()
        if text in self._kinds:
            return self._kinds[text]
        # Dashes in one column alone may be its value.
        is_rule = _RULE.fullmatch(text) and any(
            text[start - 1 : start + 1] in ("--", "==", "__") and len(set(text.strip())) == 1
            for start in self._fields.starts[1:]
        )
        return "title" if is_rule or (is_new_page and _unnumbered(line) in self._titles) else None

    def _find(self, expected: Sequence[str]) -> int:
        index = find_header(self.rows, expected)
        is_named = hits(self.rows[index], set(map(squeeze, expected))) > 0
        index = index if is_named else self._below_titles(index)
        records, rows = Records(self.rows[index], self.rows[index + 1 :]), list(self.rows)
        is_set_off = is_named or bool(self._dashes_under(index))
        for above in reversed(range(index)):
            line = self._lines[above]
            if not extent(rows[above]):
                is_set_off = True
            # A title is one cell, wherever the widths cut it. What could be a record keeps its cells, to be refused.
            elif not records.could_include(rows[above]) or (is_set_off and self._is_words(line)):
                rows[above] = [line]
        self.unread += check_found(rows, index, expected, may_be_short=False)
        if index and not is_named and not self._dashes_under(index) and all(self.rows[index - 1] or [""]):
            (self.warnings if self._is_prose(self._lines[index - 1]) else self.unread).append(
                f"row {index} is passed over as a title, above the header on row {index + 1}. "
                "If that is right, set header_row (--header-row)."
            )
        return index

    def _below_titles(self, index: int) -> int:
        """A long title falls into as many cells as a header has, so it is passed over if a header follows."""
        usual = commonest(filter(None, map(extent, self.rows)))
        for below in range(index + 1, len(self.rows)):
            if not looks_like_header(self.rows[below], usual):
                continue
            is_title = self._is_prose(self._lines[index]) or len(self._dashes_under(below)) > 1
            if not is_title or len(self._dashes_under(index)) > 1:
                break
            if Records(self.rows[below], self.rows[below + 1 :]).include_header():
                break
            index = below
        return index

    def _is_words(self, line: str) -> bool:
        return self._is_prose(line) and not re.search(r"\d", line)

    def _is_prose(self, line: str) -> bool:
        splits_word = any(
            len(pair := line[start - 1 : start + 1]) == 2 and " " not in pair for start in self._fields.starts[1:]
        )
        is_sentence = "  " not in line.strip() and len(line.split()) > len(self._fields.spans)
        return splits_word or is_sentence or ":" in line or self._fields.overflows(line)

    def _dashes_under(self, index: int) -> list[tuple[int, int]]:
        """Where each run of dashes is, if the next line is a rule."""
        line = "".join(self._lines[index + 1 : index + 2])
        return [found.span() for found in re.finditer("[-=_─═]+", line)] if _RULE.fullmatch(line) else []

    def _check_rule(self, index: int) -> None:
        """A rule with a run of dashes for each column shows where the columns are."""
        dashes = self._dashes_under(index)
        for start in self._fields.starts if len(dashes) > 1 else ():
            if any(first < start < last for first, last in dashes):
                self.warnings.append(
                    f"widths start a column at character {start + 1}, within one that row {index + 2} underlines. "
                    "Check widths (--widths): each includes the gap after its column."
                )
                return


def _unnumbered(title: str) -> str:
    return " ".join(_PAGE_NUMBER.sub("", title).split())
