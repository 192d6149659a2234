import json
import re

from support import warm


def undescribed(project):
    """What `dbt docs generate` finds no words for, and columns that are described and do not exist."""
    process = warm.run(project, ["docs", "generate", "--no-compile"])
    assert process.returncode == 0 and "WARNING" not in process.stdout, process.stdout
    manifest, catalog = (json.loads((project / f"target/{name}.json").read_text()) for name in ("manifest", "catalog"))
    found = []
    for node in (node for node in manifest["nodes"].values() if node["resource_type"] in ("model", "seed")):
        described = {name for name, column in node["columns"].items() if column["description"]}
        found += [f"{node['name']}.{name}" for name in described ^ set(catalog["nodes"][node["unique_id"]]["columns"])]
        found += [node["name"]] * (not node["description"])
    found += [source["name"] for source in manifest["sources"].values() if not source["description"]]
    for macro in manifest["macros"].values():
        if macro["package_name"] == "tieout" and not re.match(r"_|\w+__tieout_", macro["name"]):
            found += [macro["name"]] * (
                not macro["description"] or not all(each["description"] for each in macro["arguments"])
            )
    return found
