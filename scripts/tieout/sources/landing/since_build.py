"""How an export differs today from what a model was built from."""

from collections.abc import Mapping
from typing import Any

from tieout.base.errors import TieoutError
from tieout.sources import databases
from tieout.sources.landing.lander import Lander
from tieout.sources.options import Options


def differences(then: Mapping[str, str | None], now: Mapping[str, str | None]) -> dict[str, str]:
    """For each file whose hash is not the same, what has become of it."""
    return {
        name: "is new" if name not in then else "is gone" if name not in now else "has other content"
        for name in sorted({*then, *now})
        if name not in then or name not in now or then[name] != now[name]
    }


def changes(receipt: dict[str, Any], exports: list[Options], lander: Lander) -> list[str]:
    # A receipt of the first release lists a file that came twice only once.
    then = receipt.get("listed") or {file["name"]: file["sha256"] for file in receipt["files"] if file["sha256"]}
    now = {name: sha256 for options in exports for name, sha256 in listing(options, lander).items()}
    words = {"is new": "has arrived", "is gone": "has gone", "has other content": "has changed"}
    found = [f"{name} {words[change]}" for name, change in differences(then, now).items()]
    for options in filter(databases.reads, exports):
        # Only its rows can show that a table is as it was.
        try:
            (part,) = lander.land(options).parts
        except TieoutError:
            found.append(f"{options.table or 'the query'} has become unreadable")
            continue
        if part.landed.parquet.name not in {file["landed"] for file in receipt["files"]}:
            found.append(f"{part.name} has changed")
    return found


def listing(options: Options, lander: Lander) -> dict[str, str]:
    return {} if databases.reads(options) else lander.hashes(options)
