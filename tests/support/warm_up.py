"""Fills dbt's caches, which go by a macro's text, in the process that `warm` forks. Nothing else may import it."""

import contextlib
import gc
import io
import json
import tempfile

# What each build would import for itself.
import dbt.task.build  # noqa: F401
import dbt_common.clients.agate_helper  # noqa: F401
import pyarrow.parquet  # noqa: F401
from dbt.cli.main import dbtRunner
from dbt_common.clients.jinja import template_cache

import tieout.plugin  # noqa: F401
from support import warm
from support.project import ROOT

# pyarrow imports it on first use, if it is there.
with contextlib.suppress(ImportError):
    import pandas  # noqa: F401
# dbt makes an object for each macro in each node, and by default the collector runs after every 700.
gc.set_threshold(100_000)
# json.dump, by which dbt writes its manifest, does without the encoder in C.
json.dump = lambda value, file, **options: file.write(json.dumps(value, **options))
warm.spare_repeated_work()
with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
    places = {"project-dir": ROOT, "profiles-dir": ROOT, "target-path": folder, "log-path": folder}
    # The static parser would start threads, which a fork loses and then waits for.
    parse = ["parse", "--no-static-parser", *(f"--{name}={place}" for name, place in places.items())]
    # The second reads what the first wrote, and dbt generates the code for that on first use.
    manifest = [dbtRunner().invoke(parse).result for _ in range(2)][-1]
for macro in manifest.macros.values() if manifest else ():
    template_cache.get_node_template(macro)
gc.collect()
gc.freeze()
