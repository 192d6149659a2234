"""What a dbt command left in its target folder about the code that it had."""

import hashlib
import json
import pprint
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tieout.dbt.parsed import parse_notes
from tieout.macros import Node


class Setting(NamedTuple):
    kind: str
    """`var` or `env_var`"""
    name: str

    def __str__(self) -> str:
        return f"{self.kind}('{self.name}')"


class Manifest:
    def __init__(self, folder: Path | None = None, content: Any = None) -> None:
        """Raises OSError, ValueError, KeyError or TypeError if the folder holds none."""
        content = json.loads((folder / "manifest.json").read_bytes()) if folder else content
        self._folder = folder
        self.metadata: dict[str, Any] = content["metadata"]
        self.macros: dict[str, Node] = content["macros"]
        self.nodes: dict[str, Node] = {**content["nodes"], **content["sources"], **content.get("functions", {})}

    def parents(self, id_: str) -> list[str]:
        return sorted(self.nodes.keys() & self.nodes[id_].get("depends_on", {}).get("nodes", ()))

    def inlined(self, id_: str) -> set[str]:
        """The ephemeral models that are part of a node's query."""
        own = [each for each in self.parents(id_) if kind_of(self.nodes[each]) == "ephemeral"]
        return set(own).union(*map(self.inlined, own))

    def inputs(self, id_: str) -> list[str]:
        """What a node's query reads."""
        inlined = self.inlined(id_)
        return sorted({parent for each in (id_, *inlined) for parent in self.parents(each)} - inlined)

    def reached(self, macros: Iterable[str]) -> set[str]:
        """These macros, and those that dbt's parser sees them call."""
        found, waiting = set(), list(macros)
        while waiting:
            if (id_ := waiting.pop()) in self.macros and id_ not in found:
                found.add(id_)
                waiting += self.macros[id_]["depends_on"]["macros"]
        return found

    def had_vars_of(self, today: "Manifest", given: dict[str, Any], profile: str, targets: Sequence[str]) -> bool:
        """Whether each dbt_project.yml and --vars were today's. dbt hashes --vars together with two other flags."""
        own, version = self._parse.get("state_check", {}), self.metadata["dbt_version"]
        hashes = {
            hashlib.sha256("\0".join([pprint.pformat(given), name, target, version]).encode()).hexdigest()
            for name in ("", profile)
            for target in ("", *targets)
        }
        return own.get("vars_hash", {}).get("checksum") in hashes and (
            own["project_hashes"] == today._parse["state_check"]["project_hashes"]
        )

    def had_env_var_of(self, today: "Manifest", name: str) -> bool:
        own, now = (each._parse.get("env_vars", {}) for each in (self, today))
        return name in own and own[name] == now.get(name)

    @cached_property
    def _parse(self) -> dict[str, Any]:
        """manifest.json holds no vars, but the cache of the same parse has their hashes."""
        return parse_notes(self._folder, self.metadata) if self._folder else {}


def kind_of(node: Node) -> str:
    """A model's materialization, or what else the node is."""
    return str(node["config"]["materialized"] if node["resource_type"] == "model" else node["resource_type"])


def tieout_kind(node: Node) -> str | None:
    """Which of tieout's macros makes this model."""
    return ((node["config"].get("meta") or {}).get("tieout") or {}).get("kind")


def is_microbatch(node: Node) -> bool:
    return kind_of(node) == "incremental" and node["config"].get("incremental_strategy") == "microbatch"


def has_query(node: Node) -> bool:
    """One that can be compiled outside a build. tieout's own models land files and name their run."""
    is_sql = node["resource_type"] in ("model", "snapshot") and node.get("language") == "sql"
    return is_sql and not tieout_kind(node)


def name_of(node: Node) -> str:
    return str(node["name"]) + (f"_v{node['version']}" if node.get("version") else "")
