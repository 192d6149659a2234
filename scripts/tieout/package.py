"""Where the dbt package is: inside the wheel, or round this file in a checkout."""

from pathlib import Path

_INSTALLED = Path(__file__).parent / "dbt_package"

ROOT = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[2]
