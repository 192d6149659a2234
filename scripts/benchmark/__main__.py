"""Runs the benchmark's parts, checks every answer against the plan, and prints the figures."""

import argparse
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmark import bank, commands, extremes, formats, matching, peers, qsv, shop, small, spark, statements
from benchmark.measure import BIN, Run, check, elsewhere, in_turns, json_of, measure, show, show_ratio
from benchmark.pairs import COLUMNS, Pair
from benchmark.project import build, diff, write_project

# DuckDB's limit covers its own buffers. This leaves the whole process, dbt included, under 4 GB.
_WITHIN_4_GB = "3GB"


class Benchmark:
    def __init__(self, folder: Path, rows: int, rounds: int) -> None:
        self.folder, self.rows, self.rounds = folder, rows, rounds
        self.project = folder / "project"

    def quick(self) -> None:
        """For before a commit: a fifth of the rows, and the cost of starting."""
        with self._generated(Pair("parquet", self.rows // 5)) as pair:
            self._against_diffly(pair, rounds=1, targets=(None, None, None))
        self.startup(rounds=1)

    def parquet(self) -> None:
        with self._generated(Pair("parquet", self.rows)) as pair:
            self._against_diffly(pair, self.rounds, targets=(0.5, 0.5, 0.33))
            show("reading every column once", self._peer("floor", pair))

    def datacompy(self) -> None:
        with self._generated(Pair("parquet", self.rows)) as pair:
            show("datacompy", self._peer("datacompy", pair))

    def csv(self) -> None:
        with self._generated(Pair("csv", self.rows * 2 // 5, "csv")) as pair:
            write_project(self.project, pair, self.folder)
            jobs = {
                "dbt build": partial(build, self.project, pair),
                "tieout diff": partial(diff, pair, self.folder),
                "qsv diff": partial(qsv.diff, pair, self.folder),
                "diffly": partial(self._peer, "diffly", pair),
            }
            built, diffed, by_qsv, diffly = in_turns(jobs, self.rounds).values()
            show_ratio("tieout diff's time against qsv", diffed.seconds, by_qsv.seconds, 1.0)
            show_ratio("dbt build's time against diffly", built.seconds, diffly.seconds, 0.5)
            shutil.rmtree(self.project / "warehouse.duckdb.landed")
            size = pair.paths(self.folder)[0].stat().st_size
            show(
                f"landing {size / 1e9:.1f} GB under dbt",
                measure(BIN / "dbt", "run", "--select", "pair__a", cwd=self.project),
            )

    def wide(self) -> None:
        with self._generated(Pair("wide", 20_000, "csv", extra_columns=500 - len(COLUMNS))) as pair:
            jobs = {"tieout diff": partial(diff, pair, self.folder), "diffly": partial(self._peer, "diffly", pair)}
            ours, diffly = in_turns(jobs, self.rounds).values()
            show_ratio("time against diffly", ours.seconds, diffly.seconds, 2)
        extremes.columns(self.project, self.folder)

    def texts(self) -> None:
        extremes.texts(self.folder)

    def outputs(self) -> None:
        for rows in (30_000, 300_000):
            with self._generated(Pair("all_different", rows, changed_every=1)) as pair:
                for flag, name in (("--html", "report.html"), ("--xlsx", "report.xlsx"), ("--out", "results")):
                    show(f"tieout diff {flag}", diff(pair, self.folder, flag, self.folder / name))

    def frames(self) -> None:
        for rows in (2000, self.rows // 10):
            with self._generated(Pair("frames", rows)) as pair:
                for tool in ("tieout_again", "diffly_again"):
                    print(f"  {tool}: {self._peer(tool, pair).sql_seconds:.2f} s for a later call", flush=True)

    def formats(self) -> None:
        for pair in self._usual_and_tenfold():
            formats.compare(pair, self.folder)

    def nights(self) -> None:
        for pair in self._usual_and_tenfold(5):
            commands.nights(self.project, pair, self.folder)

    def pipeline(self) -> None:
        for pair in self._usual_and_tenfold(5):
            commands.pipeline(self.project, pair, self.folder)

    def close(self) -> None:
        for rows in (self.rows // 5000, self.rows // 500):
            print(f"close: {rows:,} lines", flush=True)
            commands.close(self.project, self.folder, rows)

    def statements(self) -> None:
        for rows in (self.rows // 1000, self.rows // 100):
            print(f"statements: {rows:,} lines", flush=True)
            statements.compare(self.project, self.folder, rows)

    def scale(self) -> None:
        self._alone(Pair("small", self.rows // 10))
        usual, large = self._alone(Pair("usual", self.rows)), self._alone(Pair("large", self.rows * 5), "4GB")
        show_ratio("time per row against the usual size", large.seconds, usual.seconds * 5, 1.5)
        show_ratio("the same in SQL time", large.sql_seconds, (usual.sql_seconds or 0) * 5)

    def shapes(self) -> None:
        self._alone(Pair("300_columns", self.rows // 50, extra_columns=287), _WITHIN_4_GB)
        self._alone(Pair("all_different", self.rows // 10, changed_every=1), _WITHIN_4_GB)
        self._alone(Pair("one_key_repeated", self.rows // 10, repeats=self.rows // 10), _WITHIN_4_GB)

    def startup(self, rounds: int = 5) -> None:
        with self._generated(Pair("tiny", 2000, "csv")) as pair:
            small.startup(self.project, pair, self.folder, rounds)

    def thirty(self) -> None:
        with self._generated(Pair("tiny", 2000, "csv")) as pair:
            small.thirty(self.project, pair, self.folder)

    def tables(self) -> None:
        with self._generated(Pair("tiny", 2000, "csv")) as pair:
            shop.compare(self.folder, list(pair.paths(self.folder)), self.rounds)

    def window(self) -> None:
        from benchmark import window

        with self._generated(Pair("window", 300_000, "csv")) as pair:
            window.compare(self.project, pair, self.folder, self.rounds)

    def places(self) -> None:
        from benchmark import places

        places.compare(self.folder, self.rows // 100)

    def match(self) -> None:
        rows = self.rows // 10
        for crowd in (0, rows // 10):
            print(f"match: {rows:,} rows a side, {crowd:,} of them alike", flush=True)
            show("tieout", matching.build(self.project, self.folder, rows, crowd))

    def bank(self) -> None:
        rows = self.rows // 100
        for crowd in (0, rows // 20):
            print(f"bank: {rows:,} lines, {crowd:,} of them with one amount and day", flush=True)
            run, found = bank.match(self.folder, rows, crowd)
            show("tieout match", run)
            print("  precision {:.4f}, recall {:.4f}, and with first suggestions {:.4f}".format(*found), flush=True)

    def spark(self) -> None:
        with self._generated(Pair("spark", self.rows // 10)) as pair:
            show("tieout on two executors", spark.build(self.project, pair, self.folder))

    def trino(self) -> None:
        from benchmark import trino

        with self._generated(Pair("trino", self.rows // 10)) as pair:
            show("tieout on one node", trino.build(self.project, pair, self.folder))

    def watch(self) -> None:
        from benchmark import watching

        rows, rate = self.rows // 10, 2500
        print(f"watch: {rows:,} rows a side, 1% of them wrong", flush=True)
        with watching.watched(self.project, self.folder, rows) as broker:
            for keys in (rows // 10, rows // 2):
                print(f"  a backlog of {keys:,}: {watching.backlog(self.project, broker, keys)}", flush=True)
            print(f"  {rate:,} a second: {watching.steady(self.project, broker, rows // 8, rate)}", flush=True)
        shutil.rmtree(self.project)

    @contextmanager
    def _generated(self, pair: Pair) -> Iterator[Pair]:
        print(f"{pair.name}: {pair.rows:,} rows by {len(pair.columns)} columns", flush=True)
        elsewhere(pair.write, self.folder)
        yield pair
        shutil.rmtree(self.project, ignore_errors=True)
        for path in pair.paths(self.folder):
            path.unlink()

    def _usual_and_tenfold(self, times: int = 1) -> Iterator[Pair]:
        for rows in (20_000 * times, 200_000 * times):
            with self._generated(Pair("orders", rows, "csv")) as pair:
                yield pair

    def _alone(self, pair: Pair, memory_limit: str | None = None) -> Run:
        with self._generated(pair):
            write_project(self.project, pair, self.folder, memory_limit)
            show(f"tieout, memory_limit {memory_limit or 'not set'}", run := build(self.project, pair))
        return run

    def _against_diffly(self, pair: Pair, rounds: int, targets: tuple[float | None, ...]) -> None:
        write_project(self.project, pair, self.folder)
        jobs = {
            "dbt build": partial(build, self.project, pair),
            "tieout diff": partial(diff, pair, self.folder),
            "diffly": partial(self._peer, "diffly", pair),
        }
        built, diffed, diffly = in_turns(jobs, rounds).values()
        show_ratio("dbt build's time against diffly", built.seconds, diffly.seconds, targets[0])
        show_ratio("dbt build's memory against diffly", built.gigabytes, diffly.gigabytes, targets[1])
        show_ratio("tieout diff's time against diffly", diffed.seconds, diffly.seconds, targets[2])

    def _peer(self, tool: str, pair: Pair) -> Run:
        run = measure(sys.executable, peers.__file__, tool, *pair.paths(self.folder))
        answer = json_of(run)
        run.sql_seconds = answer.pop("sql_seconds", None)
        check(tool, answer, pair.answer)
        return run


_USUAL = (
    "parquet",
    "datacompy",
    "csv",
    "wide",
    "texts",
    "outputs",
    "frames",
    "formats",
    "nights",
    "pipeline",
    "close",
    "statements",
    "scale",
    "shapes",
    "startup",
    "thirty",
    "tables",
    "match",
    "bank",
)
PARTS: dict[str, Callable[[Benchmark], None]] = {
    name: getattr(Benchmark, name) for name in (*_USUAL, "quick", "window", "places", "spark", "trino", "watch")
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmark", description=__doc__)
    parser.add_argument(
        "--part", action="append", choices=PARTS, help="run only this part; repeats (default: all that need no server)"
    )
    parser.add_argument("--folder", type=Path, required=True, help="where to put the generated files; needs 60 GB")
    parser.add_argument("--rows", type=int, default=10_000_000, help="the main pair's rows, a multiple of 100,000")
    parser.add_argument(
        "--rounds", type=int, default=3, help="of how many runs the figures beside a peer are the median"
    )
    arguments = parser.parse_args()
    if arguments.rows <= 0 or arguments.rows % 100_000:
        parser.error("--rows must be a multiple of 100,000")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(arguments.folder.resolve(), arguments.rows, arguments.rounds)
    for name in arguments.part or _USUAL:
        PARTS[name](benchmark)


if __name__ == "__main__":
    main()
