"""What a reader makes of a file, with no SQL in between."""

import pyarrow.parquet as pq

from tieout.sources.landing.lander import Lander
from tieout.sources.options import Options
from tieout.sources.store.folder import Store


def read_rows(path, wanted=(), **options):
    """The names and the rows of a delimited file or a workbook. A rejected row is its reason."""
    lander = Lander(Store(path.parent / "landed"), path.parent)
    (part,) = lander.land(Options.parse({"path": path.name, **options}), wanted).parts
    rows = [
        row["_fault"].partition("|")[0] if row["_fault"] else [row[column.stored] for column in part.columns]
        for row in pq.read_table(part.landed.parquet).to_pylist()
    ]
    return [column.name for column in part.columns], rows
