"""Finds the figures that a file states about itself, in its trailer or in a side file."""

import re
from dataclasses import dataclass

from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.names import Names, check_header
from tieout.sources.options import Options
from tieout.sources.places.nodes import File, Folder, Node
from tieout.sources.places.walk import side_file_name
from tieout.sources.store.manifest import Manifest

# It only finds where a total ends, and the macros read it. A space may also part two figures, so it groups digits only
# before a fraction.
_NUMBER = (
    r"[-+(]?[^\w\s.,;|\"]?"
    r"(?:\d{1,3}(?: \d{3})+[.,]\d+(?!\d)|\d(?:[\d.,'’\u00a0\u202f\u2009]*\d)?|(?<![\w.])\.\d+)"
    r"(?:e[-+]?\d{1,3}(?!\w))?[-)\u2010-\u2015\u2212\ufe63\uff0d]?"
)
_SHA256 = r"\b[0-9a-f]{64}\b"


@dataclass
class Control:
    file: str
    origin: str
    figure: str
    stated: str
    found: str | None = None
    """None for a total, which the macros add up."""
    column: str | None = None
    is_number: bool = False
    difference: str | None = None


def controls_of(file: File, manifest: Manifest, options: Options) -> list[Control]:
    name, described = file.name, file
    stated = [("trailer", *figure) for figure in _in_trailer(manifest, options)]
    if options.control_file:
        # A zip file's own side file stands for its members.
        if not (side_file := _side_file(file, options)) and file.archive:
            side_file = _side_file(described := file.archive, options)
        if not side_file:
            raise TieoutError(
                f"its side file {side_file_name(file, options)} is missing. "
                "Put it beside the export, or check control_file."
            )
        figures = _in_side_file(side_file, described.base_name, options)
        stated += [(f"side file {side_file.base_name}", *figure) for figure in figures]
    controls = [
        Control(name, own["origin"], own["figure"], own["stated"], own["found"], difference=own.get("difference"))
        for own in (manifest.settlement.controls if manifest.settlement else ())
    ]
    for origin, placeholder, text, is_number in stated:
        if placeholder == "rows":
            count = int(re.sub(r"\.0$|\D", "", text))
            controls.append(Control(name, origin, "the number of rows", str(count), str(manifest.rows)))
        elif placeholder == "sha256":
            controls.append(Control(name, origin, "the SHA-256", text.lower(), described.sha256()))
        else:
            wanted = placeholder.removeprefix("total:")
            check_header(manifest.names, [wanted], manifest.shape.get("header_row"))
            column = Names(manifest.names).find(wanted)
            controls.append(Control(name, origin, f"the total of {column}", text, None, column, is_number))
    return controls


def _in_trailer(manifest: Manifest, options: Options) -> list[tuple[str, str, bool]]:
    if len(manifest.trailer) < len(options.trailer):
        raise TieoutError("it has no trailer. It may be cut short: export it again, or remove the trailer option.")
    figures = []
    for template, row in zip(options.trailer, manifest.trailer, strict=True):
        for position, cell_template in enumerate(re.split(r",(?![^{]*\})", template)):
            text, is_number = row[position] if position < len(row) else ("", False)
            regex, placeholders = _compile(cell_template.strip(), "", total=".+")
            match = regex.fullmatch(text.strip())
            if not match:
                found = f"row {manifest.shape['last_row']}" if len(options.trailer) == 1 else "its end"
                raise TieoutError(
                    f"{found} is not the trailer '{template}': cell {position + 1} does not fit. "
                    "The file may be cut short: export it again, or check the trailer option."
                )
            figures += [(name, value, is_number) for name, value in zip(placeholders, match.groups(), strict=True)]
    return figures


def _side_file(file: File, options: Options) -> File | None:
    *folders, name = side_file_name(file, options).split("/")
    node: Node | None = file.folder
    for folder in folders:
        node = node.toward(folder or "/") if isinstance(node, Folder) else None
    node = node.child(name) if isinstance(node, Folder) else None
    return node if isinstance(node, File) else None


def _in_side_file(side_file: File, file_name: str, options: Options) -> list[tuple[str, str, bool]]:
    if side_file.size > limits.LINE_CHARACTERS:
        raise limits.too_long(f"its side file {side_file.base_name}")
    text = side_file.text(options.encoding)
    figures = []
    for template in options.control or ("{sha256}",):
        regex, placeholders = _compile(template, file_name, total=_NUMBER)
        matches = {match.groups() for match in regex.finditer(text)}
        if len(matches) != 1 or not placeholders:
            raise TieoutError(
                f"its side file {side_file.base_name} must give the figures of '{template}' once, and gives them "
                f"{len(matches) if placeholders else 0} times. "
                f"Set control to what it says, such as 'rows={{rows}}' or '{{sha256}} {{file}}'."
            )
        figures += [(name, value, False) for name, value in zip(placeholders, matches.pop(), strict=True)]
    return figures


def _compile(template: str, file_name: str, total: str) -> tuple[re.Pattern[str], list[str]]:
    patterns = {"rows": r"\d{1,3}(?:[,.' ]\d{3})+(?![\d.,])|\d{1,18}(?:\.0\b)?", "sha256": _SHA256}
    pieces, placeholders = [], []
    for token in re.split(r"(\{[^{}]*\}|\*|\s+)", template):
        name = token[1:-1] if token.startswith("{") else None
        if name == "file":
            pieces.append(rf"\*?(?:\./)?{re.escape(file_name)}(?![\w.-])")
        elif name is not None:
            if name not in patterns and not name.startswith("total:"):
                raise TieoutError(
                    f"'{template}' has {token}. Choose from: {{rows}}, {{total:COLUMN}}, {{sha256}}, {{file}}."
                )
            pieces.append(f"({patterns.get(name, total)})")
            placeholders.append(name)
        else:
            pieces.append(".*?" if token == "*" else r"\s*" if token.isspace() else re.escape(token))
    return re.compile("".join(pieces), re.IGNORECASE), placeholders
