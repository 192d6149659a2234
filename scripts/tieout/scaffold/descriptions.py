"""Descriptions of the columns of the models that `tieout new` writes."""

import re
from typing import Any

from tieout.base import package

_BLOCK = re.compile(r"\{% docs tieout_(\w+) %\}(.*?)\{% enddocs %\}", re.DOTALL)


def describe_columns(
    built: dict[str, list[str]], options: dict[str, Any], private: list[str]
) -> dict[str, dict[str, str]]:
    """By model and column. `built` has the columns of a, b and compared, and `private` are those of breaks."""
    # The words are copied, because a doc() would not parse in a project whose macros are older than the command.
    page = (package.ROOT / "macros/compare/comparing.md").read_text(encoding="utf-8")
    blocks: dict[str, str] = {name: text.strip() for name, text in _BLOCK.findall(page)}

    def ours(kind: str, names: str) -> dict[str, str]:
        return {name: blocks.get(f"{kind}_{name.lstrip('_')}") or blocks[name.lstrip("_")] for name in names.split()}

    def theirs(name: str) -> str:
        if name in ("_file", "_row"):
            return blocks[name[1:]]
        if name in options.get("key", []):
            return "The key." if len(options["key"]) == 1 else "Part of the key."
        if name in options.get("ignore", []):
            return "A field that is not compared."
        is_sensitive = options.get("fields", {}).get(name, {}).get("sensitive")
        return "A compared field. It is sensitive, so the results mask it." if is_sensitive else "A compared field."

    marks = ours("normalize", "_outcome _reason _detail")
    left, right = ({name: theirs(name) for name in built[letter] if name not in marks} for letter in "ab")
    key = {name: theirs(name) for name in options.get("key", [])}
    followed = " ".join(name.removeprefix("breaks_") for name in blocks if name.startswith("breaks_"))
    return {
        "a": left | marks,
        "b": right | marks,
        "compared": dict.fromkeys(built["compared"], blocks["private"]),
        "left_only": left,
        "right_only": right,
        "field_diffs": key | ours("field_diffs", "field left_value right_value delta pattern"),
        "set_aside": ours("set_aside", "_side _outcome _reason _detail") | left | right,
        "breaks": key | ours("breaks", followed) | dict.fromkeys(private, blocks["private"]),
        "summary": ours("summary", "side outcome reason")
        | dict.fromkeys(options.get("by", []), "Splits the counts and totals.")
        | ours("summary", "row_count")
        | {f"total_{name}": blocks["summary_total"] for name in options.get("totals", [])},
    }
