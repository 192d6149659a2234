"""Headers are the same in any letter case and spacing."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from tieout.base import limits
from tieout.base.errors import TieoutError, hint


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split())


def fold(name: str) -> str:
    return tidy(name).lower()


def squeeze(name: str) -> str:
    """Without its spaces and underscores, but for those that it starts with."""
    folded = fold(name)
    rest = folded.lstrip(" _")
    return folded[: len(folded) - len(rest)] + rest.replace(" ", "").replace("_", "")


class Names:
    """Finds a name among a header's: as spelt if it can, else with spaces and underscores left out."""

    def __init__(self, names: Iterable[str]) -> None:
        self._folded: dict[str, str] = {}
        self._squeezed: dict[str, list[str]] = {}
        for name in names:
            self._folded[fold(name)] = name
            self._squeezed.setdefault(squeeze(name), []).append(name)

    def find(self, name: str) -> str | None:
        alike = self._squeezed.get(squeeze(name), [])
        return self._folded.get(fold(name), alike[0] if len(alike) == 1 else None)


def pair(ones: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """Each of `ones` that has a name among `others`, one to one."""
    forward, backward = Names(others), Names(ones)
    found = {one: forward.find(one) for one in ones}
    return {one: other for one, other in found.items() if other is not None and backward.find(other) == one}


def names_among(ones: Mapping[str, str], others: Mapping[str, str]) -> dict[str, str]:
    """For each of `ones`, its name among the `others`, or else a name that they lack. Both give each name's title.

    Of titles that differ only in letter case, those that are spelt alike meet first.
    """
    pairs = pair(list(ones), list(others))
    groups: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, titles in enumerate((ones, others)):
        for name, title in titles.items():
            groups[fold(title)][side].append(name)
    for own, free in groups.values():
        spellings = {tidy(ones[name]) for name in own}, {tidy(others[name]) for name in free}
        if max(map(len, spellings)) > 1 and spellings[0] & spellings[1]:
            pairs = {one: other for one, other in pairs.items() if one not in own and other not in free}
            for name in own:
                if alike := next((other for other in free if tidy(others[other]) == tidy(ones[name])), None):
                    pairs[name] = free.pop(free.index(alike))
            pairs |= dict(zip([name for name in own if name not in pairs], free, strict=False))
    taken = set(map(fold, others))
    alone = (name for name in ones if name not in pairs)
    return pairs | {name: unused_name(name, [*ones, *others]) if fold(name) in taken else name for name in alone}


def distinct(titles: Sequence[str]) -> list[str]:
    """A blank title is named by its position, and a repeat gains _2, _3. Neither takes a name that the header has."""
    given = set(map(fold, titles))
    used: set[str] = set()
    repeats: Counter[str] = Counter()
    names = []
    for position, title in enumerate(map(tidy, titles), 1):
        name = stem = title or f"column_{position}"
        while fold(name) in used or (name != title and fold(name) in given):
            repeats[fold(stem)] += 1
            name = f"{stem}_{repeats[fold(stem)] + 1}"
        used.add(fold(name))
        names.append(name)
    return names


def check_header(names: Sequence[str], wanted: Iterable[str], row: int | None = None) -> None:
    limits.check_columns(len(names))
    header = f"header, on row {row}," if row else "header"
    seen: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        first = seen.setdefault(fold(name), position)
        if first != position:
            raise TieoutError(f"its {header} repeats '{name}', as columns {first} and {position}. Rename one.")
    known = Names(names)
    missing = [name for name in wanted if known.find(name) is None]
    if missing:
        listed = ", ".join(f"'{name}'" for name in missing)
        raise TieoutError(f"no column {listed}. Its {header} has: {', '.join(names)}.{hint(missing[0], names)}")


def unused_name(name: str, taken: Iterable[str]) -> str:
    folded = set(map(fold, taken))
    while fold(name) in folded:
        name += "_"
    return name
