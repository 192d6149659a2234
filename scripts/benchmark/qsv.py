"""`qsv diff`, the fastest peer on CSV. It compares hashes of the rows."""

import shutil
from collections import Counter
from pathlib import Path

from benchmark.measure import Run, check, measure
from benchmark.pairs import KEY, Pair


def diff(pair: Pair, folder: Path) -> Run:
    if not (program := shutil.which("qsv")):
        raise SystemExit("this part needs qsv on the PATH. conda-forge has it.")
    output = folder / "qsv.csv"
    run = measure(program, "diff", *pair.paths(folder), "--key", KEY, "--output", output)
    with output.open() as lines:
        marks = Counter(line[0] for line in lines)
    output.unlink()
    # A changed row is listed as it was, and as it is.
    answer = pair.answer
    listed = {"-": answer["left_only"] + answer["different"], "+": answer["right_only"] + answer["different"]}
    check("qsv", {mark: marks[mark] for mark in listed}, listed)
    return run
