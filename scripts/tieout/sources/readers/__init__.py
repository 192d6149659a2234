"""One module for each file format, with one function: `read(job: Job) -> Manifest`.

It writes `job.target` as Parquet, usually through a Sink. To add a format, write that module and
name it in FORMATS.
"""

import gzip
import importlib
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TextIO

from tieout.base.errors import TieoutError, hint
from tieout.sources.options import Options
from tieout.sources.store.manifest import Manifest

REVISION = 7
"""Part of a landed file's name. Raise it whenever a reader would land the same bytes and options in another way."""

OnHeader = Callable[[Sequence[str]], None]


class Format(NamedTuple):
    module: str
    suffixes: tuple[str, ...]


FORMATS = {
    "csv": Format("delimited", (".csv", ".txt", ".psv")),
    "tsv": Format("delimited", (".tsv", ".tab")),
    "xlsx": Format("xlsx", (".xlsx", ".xlsm")),
    "xls": Format("xls", (".xls",)),
    "fixed": Format("fixed_width", ()),
    "json": Format("json_records", (".json",)),
    "jsonl": Format("json_records", (".jsonl", ".ndjson")),
    "parquet": Format("parquet", (".parquet", ".pq")),
    "arrow": Format("arrow", (".arrow", ".arrows", ".feather", ".ipc")),
    "delta": Format("delta", ()),
    "ofx": Format("settlement.ofx", (".ofx", ".qfx")),
    **{name: Format("settlement.camt", ()) for name in ("camt052", "camt053", "camt054")},
    **{name: Format(f"settlement.{name}", ()) for name in ("mt940", "mt942", "bai2")},
    **{name: Format(f"settlement.{name}", ()) for name in ("stripe", "adyen", "paypal", "shopify", "square")},
}


@dataclass(frozen=True)
class Job:
    path: Path
    target: Path
    options: Options
    wanted: Sequence[str]
    """Columns that must be there."""
    expected: Sequence[str]
    """Columns that are likely to be there, which show a reader where the header is."""
    is_brief: bool = False
    """The landed file ends with the command, so it need not outlive the export."""
    on_header: OnHeader | None = None
    """A reader that leaves a core idle tells it the columns' names as soon as it has them."""

    def open_text(self) -> TextIO:
        """The file's text, with its line ends as they are."""
        if self.path.suffix.lower() == ".gz":
            return gzip.open(self.path, "rt", encoding=self.options.encoding, newline="")
        return self.path.open(encoding=self.options.encoding, newline="")


def format_of(path: Path, options: Options) -> str:
    if options.format:
        if options.format not in FORMATS:
            raise TieoutError(
                f"format is '{options.format}'.{hint(options.format, FORMATS)} Choose from: {', '.join(FORMATS)}."
            )
        return options.format
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    named = next((name for name, known in FORMATS.items() if suffix in known.suffixes), None)
    # Widths may be given for both sides, of which one is plainly no lines of text.
    if options.widths and (named is None or FORMATS[named].module == "delimited"):
        return "fixed"
    if named:
        return named
    raise TieoutError(
        f"its name does not tell its format. Set format (--format) to one of {', '.join(FORMATS)}, or save it as one. "
        "For fixed-width text, set widths (--widths)."
    )


def read(job: Job) -> Manifest:
    module = importlib.import_module(f"{__name__}.{FORMATS[str(job.options.format)].module}")
    try:
        manifest: Manifest = module.read(job)
    except UnicodeEncodeError:
        raise TieoutError(
            "it holds half of a character, such as \\ud83d, from text that was cut short. Mend that value."
        ) from None
    except UnicodeError:
        raise wrong_encoding(job) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise TieoutError("it is not a whole gzip file. It may be cut short: export it again.") from None
    return manifest


def wrong_encoding(job: Job) -> TieoutError:
    return TieoutError(
        f"it is not {job.options.encoding} text. "
        "Set encoding (--encoding) to the one it was saved in, such as cp1252 or utf-16."
    )
