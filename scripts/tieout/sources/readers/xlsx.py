"""Excel workbooks. A number or date is read as the cell holds it, not as the cell shows it."""

import warnings
import zipfile
import zlib

from tieout.base import limits
from tieout.base.errors import TieoutError
from tieout.sources.readers import Job
from tieout.sources.readers.sheets import read_sheet
from tieout.sources.readers.workbook import Workbook
from tieout.sources.store.manifest import Manifest

# What openpyxl cannot keep of a workbook does not matter to a reader.
warnings.filterwarnings("ignore", module="openpyxl")


def read(job: Job) -> Manifest:
    with job.path.open("rb") as file:
        try:
            _check_size(job)
            return read_sheet(job, Workbook(file))
        except (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, TypeError, ValueError):
            raise TieoutError(
                "it is not a whole xlsx workbook, or has a password. Save it again as xlsx, or check format: "
                "a workbook of Excel 97-2003 is xls."
            ) from None


def _check_size(job: Job) -> None:
    with zipfile.ZipFile(job.path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > limits.WORKBOOK_BYTES:
        raise TieoutError(
            f"it unpacks to {size:,} bytes, and the limit is {limits.WORKBOOK_BYTES:,}. Save the sheet as CSV."
        )
