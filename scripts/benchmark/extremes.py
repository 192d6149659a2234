"""How the cost grows with the number of columns, and with the length of a text."""

import random
from pathlib import Path

import duckdb

from benchmark.measure import BIN, check, json_of, measure, show, show_ratio
from benchmark.project import write_models, write_project

_WIDTHS = (512, 4096)
_ROWS = 10


def columns(project: Path, folder: Path) -> None:
    """One row differs in every field, which is the most that can be asked of field_diffs."""
    paths, runs = [folder / f"columns_{side}.csv" for side in "ab"], []
    for width in _WIDTHS:
        print(f"columns: {_ROWS} rows by {width:,}", flush=True)
        for changed, path in zip(("", "x"), paths, strict=True):
            rows = [
                [str(row), *(f"v{row * at}{changed * (not row)}" for at in range(1, width))] for row in range(_ROWS)
            ]
            path.write_text(
                "".join(",".join(row) + "\n" for row in [["id", *map("c{}".format, range(1, width))], *rows])
            )
        show("tieout diff", diffed := measure(BIN / "tieout", "diff", *paths, "--key", "id", "--json", status=1))
        check("tieout diff", {"fields": len(json_of(diffed)["fields"])}, {"fields": width - 1})
        _write_wide_project(project, folder, paths)
        show("dbt build", built := measure(BIN / "dbt", "build", cwd=project))
        with duckdb.connect(project / "warehouse.duckdb", read_only=True) as connection:
            ((fields,),) = connection.execute("select count(*) from pair__field_diffs").fetchall()
        check("dbt build", {"fields": fields}, {"fields": width - 1})
        runs.append((diffed.seconds / width, built.seconds / width))
    for name, (narrow, wide) in zip(("tieout diff", "dbt build"), zip(*runs, strict=True), strict=True):
        show_ratio(f"{name}'s time per column, wide against narrow", wide, narrow, 1)


def _write_wide_project(project: Path, folder: Path, paths: list[Path]) -> None:
    write_project(project, None, folder)
    models = {side: f"normalize(source('pair', '{side}'), columns={{'id': {{}}}}, all_columns=true)" for side in "ab"}
    models["compared"] = "compare(ref('pair__a'), ref('pair__b'), key='id')"
    models |= {result: f"{result}(ref('pair__compared'))" for result in ("field_diffs", "summary")}
    write_models(project, models, paths)
    measure(BIN / "dbt", "parse", cwd=project)


def texts(folder: Path) -> None:
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(3, 9))) for _ in range(27_000)]
    words += [str(rng.randrange(10**6)) for _ in range(3000)]
    for rows in (50, 500):
        print(f"texts: {rows} rows of 4,000 words", flush=True)
        paths = [folder / f"{name}.csv" for name in ("books", "bank")]
        lines = [
            f"2026-03-{row % 28 + 1:02},Ref {70_000 + row} {' '.join(rng.choices(words, k=4000))},{100 + row}.50\n"
            for row in range(rows)
        ]
        for path, case in zip(paths, (str.lower, str.upper), strict=True):
            path.write_text("Date,Description,Amount\n" + case("".join(lines)))
        show("tieout match", run := measure(BIN / "tieout", "match", *paths, "--opening", "0", "--json", status=1))
        # Among random words, a few lines are left for review.
        if (matched := json_of(run)["left"].get("matched", 0)) < 0.95 * rows:
            raise SystemExit(f"tieout match matched only {matched} of {rows} lines.")
