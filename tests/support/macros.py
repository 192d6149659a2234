"""The macros as text: the dbt package's, and the commands' own."""

import re
from dataclasses import dataclass
from pathlib import Path

from support.project import ROOT

PACKAGE = sorted((ROOT / "macros").rglob("*.sql"))
QUERIES = sorted((ROOT / "scripts/tieout/macros/queries").rglob("*.sql"))


@dataclass
class Macro:
    path: Path
    code: str

    @property
    def calls(self):
        return calls_in(self.code)


def without_comments(text):
    return re.sub(r"(?s){#.*?#}", "", text)


def calls_in(code):
    """A message may name a public macro, so one of those counts only where it is called."""
    return set(re.findall(r"(?<![\w.])tieout\.(_\w+|\w+(?=\())", code))


MACROS = {
    name: Macro(path, code)
    for path in PACKAGE + QUERIES
    for name, code in re.findall(r"(?s){% macro (\w+)(\(.*?)endmacro %}", without_comments(path.read_text()))
}
