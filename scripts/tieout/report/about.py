"""What a check compared, and how: its sides by the names of their sources, its key and its options."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from tieout.infer.options import SIDES
from tieout.macros import Node
from tieout.report.check import Check
from tieout.warehouse.connection import Warehouse

_LONGEST_NAME = 28


def side_names(labels: Mapping[str, str]) -> dict[str, str]:
    """Short enough for a column's heading, and never the same."""
    short = {side: label if len(label) <= _LONGEST_NAME else _end_of(label) for side, label in labels.items()}
    return short if len(set(short.values())) > 1 else {side: f"{name} ({side})" for side, name in short.items()}


def _end_of(path: str) -> str:
    *folders, name = PurePosixPath(path).parts
    return f"{folders[-1]}/{name}" if folders and len(folders[-1] + name) < _LONGEST_NAME else name


def describe(warehouse: Warehouse, check: Check, node: Node, labels: Mapping[str, str] | None = None) -> None:
    """`labels` name the sides where there is no project to name them."""
    if check.kind == "statement":
        sources = (each for each in warehouse.owner(node).above if each["resource_type"] == "source")
        check.about = {"Made from": ", ".join(sorted(f"{each['source_name']}.{each['name']}" for each in sources))}
    if check.kind not in ("compare", "match"):
        return
    warehouse.reading(node)
    spec = (
        warehouse.macros.data("_compared_spec", node)
        if check.kind == "compare"
        else warehouse.macros.data("_spec_and_key", node)["spec"]
    )
    labels = labels or {side: _source_of(warehouse, spec[side]) for side in SIDES}
    check.names = side_names(labels)
    check.about |= {side.capitalize(): labels[side] for side in SIDES}
    if check.kind == "compare":
        check.about |= options_in_words(spec)


def options_in_words(spec: dict[str, Any]) -> dict[str, str]:
    def names(columns: list[dict[str, Any]]) -> str:
        return ", ".join(column["name"] for column in columns)

    def having(option: str) -> list[dict[str, Any]]:
        return [column for column in spec["columns"] if column[option]]

    options = spec["options"]
    bounds = [
        f"{name} by {own[option]}{words}"
        for name, own in (options.get("fields") or {}).items()
        for option, words in (("tolerance", ""), ("relative_tolerance", " of its size"))
        if own.get(option) is not None
    ]
    repeats = "are paired up" if spec["duplicates"] == "pair" else "are set aside"
    said = {
        "Key": f"{names(spec['key'])} (rows with a repeated key {repeats})"
        if spec["key"]
        else "none, so whole rows must agree",
        "Compared": names(spec["fields"]),
        "Spaces at the ends ignored": names(having("trim")),
        "Letter case ignored": names(having("ignore_case")),
        "May differ": ", ".join(bounds),
        "Never shown": names(having("sensitive")),
        "Row rules": ", ".join(options.get("checks") or ()),
    }
    return {label: text for label, text in said.items() if text}


def _source_of(warehouse: Warehouse, side: dict[str, Any]) -> str:
    """The one source from which a side is made, or else its model."""
    graph, node = warehouse.nodes | warehouse.sources, None
    ids = [side["id"]]
    while len(ids) == 1 and (node := graph.get(ids[0])):
        if node["resource_type"] != "source":
            ids = node.get("depends_on", {}).get("nodes", []) if warehouse.kind(node) else []
            continue
        export = warehouse.macros.data("_about_node", node)["export"]
        # `tieout new` calls its two tables a and b.
        own = node["name"] in ("a", "b") and (export.get("table") or export.get("path"))
        return str(own or f"{node['source_name']}.{node['name']}")
    return str(node["name"] if node else side["name"])
