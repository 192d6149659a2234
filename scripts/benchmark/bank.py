"""`tieout match` on a large month, with the links that were planted in it."""

import shutil
import sys
from pathlib import Path

from benchmark.measure import BIN, Run, json_of, measure
from benchmark.months import STYLES, Months, scores


def match(folder: Path, rows: int, crowd: int) -> tuple[Run, list[float]]:
    """The run, with its precision, its recall, and its recall with the first suggestions."""
    month = [sys.executable, "-m", __name__, str(folder), str(rows), str(crowd)]
    measure(*month, "write")
    files = [folder / f"{name}_3.csv" for name in ("ledger", "bank")]
    flags = ["--left-opening", "5000.00", "--out", str(folder / "month"), "--json"]
    run = measure(BIN / "tieout", "match", *files, *flags, status=1)
    found = json_of(measure(*month, "score"))
    if found[0] < 0.99 or not json_of(run)["balances"]:
        raise SystemExit(f"tieout match gave a wrong answer: {found}")
    shutil.rmtree(folder / "month")
    for path in files:
        path.unlink()
    return run, found


if __name__ == "__main__":
    place, crowded = Path(sys.argv[1]), int(sys.argv[3])
    # Of the events of two months, a little under half reach the bank in the first.
    months = Months(STYLES["british"], int((int(sys.argv[2]) - crowded) * 2.35), crowd=crowded)
    if sys.argv[4] == "write":
        months.write(place, 3)
    else:
        print(list(scores(place / "month", months.links(3))))
