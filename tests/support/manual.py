"""Reads a page of the manual: its links, its anchors and its examples."""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass

_FENCED = re.compile(
    r"(?:^ *<!-- (?P<mark>file|not run): (?P<note>[^\n]+?) -->\s*?)?"
    r"^ *```(?P<language>\w*)\n(?P<body>.*?)^ *```$",
    re.M | re.S,
)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)


@dataclass
class File:
    path: str
    text: str


@dataclass
class Command:
    line: str
    shown: str


def links(page):
    """Those that stay in the repository."""
    prose = re.sub(r"`[^`]*`", "", _FENCED.sub("", page))
    targets = re.findall(r"\]\(([^)\s]+)", prose) + re.findall(r"^\[[^]]+\]: (\S+)", prose, re.M)
    return [target for target in targets if not re.match(r"[a-z]+:", target)]


def anchors(page):
    """As GitHub makes them: lower case, no punctuation, a hyphen for each space, and a number on each repeat."""
    seen = Counter()
    for heading in re.findall(r"^#{1,6} +(.*?) *$", _FENCED.sub("", page), re.M):
        words = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", heading)
        anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def examples(page):
    """The files to write and the commands to run, in the page's order."""
    assert not re.search(r"<!-- *(file|not run)", _FENCED.sub("", page)), "A mark is malformed, or has no block below."
    for block in _FENCED.finditer(page):
        body = textwrap.dedent(block["body"])
        if block["mark"] == "file":
            yield File(block["note"], body)
        elif block["language"] == "console" and not block["mark"]:
            assert body.startswith("$ "), f"A console block must start with a command, or be marked:\n{body}"
            for line, shown in _COMMAND.findall(body):
                yield Command(line.replace("\\\n", ""), shown)


def shows(shown, output):
    """Whether `shown` is the whole output, where `...` stands for any text, and a line of it for any lines or none."""
    shown, output = ("".join(f"\n{line.rstrip()}" for line in text.strip("\n").split("\n")) for text in (shown, output))
    parts = re.split(r"\n\.\.\.(?=\n|$)|\.\.\.", shown)
    return re.fullmatch(".*?".join(map(re.escape, parts)), output, re.S) is not None
