"""Whether a table of the branch's is what today's code builds. A table left from other code must not pass for it.

There are two proofs. dbt's record of its last command may show that today's code built the whole table. Or the table
may hold just the rows that today's query gives. Either rests on the proofs of the tables that the query reads.
"""

import re
import shlex
from collections.abc import Callable, Collection, Mapping
from functools import cache

from tieout.changes.edits import HOOKS, TIMESTAMP, Edits
from tieout.dbt.last_build import LastBuild
from tieout.dbt.manifest import has_query, is_microbatch, kind_of, name_of
from tieout.dbt.today import Suppose, Today
from tieout.macros import Macros, Node

_OF_ONE_RUN = re.compile(rf"{TIMESTAMP.pattern}|[0-9a-f]{{8}}-[-0-9a-f]{{27}}")
_FAILURES = {"error": "failed", "skipped": "was skipped", "partial success": "failed in some batches"}


class Evidence:
    def __init__(
        self,
        today: Today,
        macros: Macros,
        last: LastBuild,
        *,
        since_build: Edits | None,
        since_production: Edits | None,
        state: str | None,
        stand_ins: Mapping[str, Node],
        left_out: Callable[[Node, list[str]], Collection[str | None]],
    ) -> None:
        """`stand_ins` are production's nodes for those that are unchanged, where this target can read them.
        `left_out` gives those of a node's columns that the user does not want compared exactly."""
        self._today, self._now, self._macros, self._last = today, today.manifest, macros, last
        self._since_build, self._since_production = since_build, since_production
        self._state, self._stand_ins, self._left_out = state, stand_ins, left_out
        self.lack, self._is_built = cache(self._lack), cache(self._was_built)

    def _lack(self, id_: str) -> str | None:
        """What keeps a table from being taken for today's, with the cure."""
        node = self._now.nodes[id_]
        name, status = name_of(node), self._last.results.get(id_, {}).get("status")
        if kind_of(node) == "source" or self._is_productions(id_):
            return None
        if status in _FAILURES:
            return f"{name} {_FAILURES[status]} in the last build. Mend that, and build it again."
        deferred = self._deferred(id_)
        for each in self._now.inputs(id_):
            if each not in deferred and (lack := self.lack(each)):
                return lack
        is_built = self._is_built(id_)
        if is_built and self._last.made_whole(node):
            return None
        build = self._command(node)
        if kind_of(node) != "function" and not self._is_there(id_):
            return f"{name} is not built on this target. Run {build}."
        if kind_of(node) != "seed" and not has_query(node):
            return f"only dbt's last command can show that today's code built all of {name}. Run {build}, then this."
        hooks = "it has a hook" if _has_hook(node) else None
        if not is_built and (edit := self._since_production.beside_query(id_) if self._since_production else hooks):
            return (
                f"only dbt's last command can show that today's code built {name}, as {edit}. Run {build}, then this."
            )
        is_held = self._holds(id_, is_run=is_built)
        if is_held:
            return None
        stale = (self.lack(each) for each in deferred if self._is_there(each))
        if is_held is None:
            own = f"today's query for {name} does not run outside a build, if in one. Run {build}, then this."
        else:
            own = _unlike(node, build)
        return next(filter(None, stale), own)

    def lack_for_a_pass(self, id_: str) -> str | None:
        """dbt's record will do for a difference. But another checkout may have replaced the table since."""
        node = self._now.nodes[id_]
        # A contract may cast what the query gives.
        is_reshaped = is_microbatch(node) or _has_hook(node) or node["config"].get("contract", {}).get("enforced")
        is_its_query = (kind_of(node) == "seed" or has_query(node)) and not is_reshaped
        if not (is_its_query and self._is_built(id_) and self._last.made_whole(node)):
            return None
        return _unlike(node, self._command(node)) if self._holds(id_, is_run=True) is False else None

    def never_ran(self, id_: str) -> str | None:
        """A changed incremental branch, which a build of the whole table does not try."""
        node, edit = self._now.nodes[id_], self._since_production and self._since_production.of_later_runs(id_)
        if not edit or (self._is_built(id_) and not self._last.made_whole(node)):
            return None
        return (
            f"Its incremental run is not checked: {edit}, and dbt's last command never ran it on an existing table. "
            "Build once more, without --full-refresh."
        )

    def _command(self, node: Node) -> str:
        deferral = f" --defer --state {shlex.quote(self._state)}" if self._state and self._stand_ins else ""
        return f"`dbt build --select {name_of(node)}+ --full-refresh{deferral}`"

    def _is_productions(self, id_: str) -> bool:
        """An unchanged node that the targets share. An unchanged function has no rows to go stale."""
        node, other = self._now.nodes[id_], self._stand_ins.get(id_)
        return other is not None and (kind_of(node) == "function" or other["relation_name"] == node["relation_name"])

    def _deferred(self, id_: str) -> dict[str, Node]:
        """The inputs for which production's relations must stand in, or did in the last build."""
        ran = self._last.results.get(id_, {}).get("compiled_code") or ""
        return {
            each: other
            for each in self._now.inputs(id_)
            if (other := self._stand_ins.get(each))
            and not self._is_productions(each)
            and (other["relation_name"] in ran or self.lack(each))
        }

    def _was_built(self, id_: str) -> bool:
        """By the last command, from today's code and from tables that are proved."""
        node, result = self._now.nodes[id_], self._last.results.get(id_, {})
        if not (self._since_build and self._last.manifest) or result.get("status") != "success":
            return False
        sources = [each for each in self._now.inputs(id_) if kind_of(self._now.nodes[each]) == "source"]
        if any(map(self._since_build.of, (id_, *self._now.inlined(id_), *sources))):
            return False
        if self._last.manifest.nodes[id_].get("relation_name") != node.get("relation_name"):
            return False
        ran = result.get("compiled_code") or ""
        own = [each for each, other in self._deferred(id_).items() if other["relation_name"] not in ran]
        return all(map(self._is_clone, filter(self._is_there, own)))

    def _is_there(self, id_: str) -> bool:
        return self._today.has(self._now.nodes[id_]["relation_name"])

    def _is_clone(self, id_: str) -> bool:
        return bool(self._gives(self._now.nodes[id_], _all_of(self._stand_ins[id_]), is_run=False))

    def _holds(self, id_: str, *, is_run: bool) -> bool | None:
        """Whether the table has just the rows of today's query. None if that does not run."""
        node = self._now.nodes[id_]
        if kind_of(node) == "seed":
            query = self._today.seed(id_)
        else:
            query = self._today.compile(id_, Suppose(deferred=self._deferred(id_))).sql
        if not query:
            return None
        # A query that reads its own table would vouch for any rows.
        if re.search(rf"\b(from|join)\s+{re.escape(node['relation_name'])}(?!\w)", query, re.IGNORECASE):
            return False
        is_run = is_run or _OF_ONE_RUN.sub("", query) in _OF_ONE_RUN.sub("", self._last.statement(node))
        return self._gives(node, query, is_run=is_run)

    def _gives(self, node: Node, query: str, *, is_run: bool) -> bool | None:
        """A model below may read a column that is left out, so none is unless dbt has run this very query."""
        wanted, held = self._today.columns(query), self._today.columns(_all_of(node)) or {}
        if wanted is None:
            return None
        if kind_of(node) == "snapshot":
            stamps = (node["config"].get("snapshot_meta_column_names") or {}).values()
            held = {
                name: type_
                for name, type_ in held.items()
                if name in wanted or not (name.lower().startswith("dbt_") or name in stamps)
            }
        if wanted != held:
            return False
        left_out = self._left_out(node, list(held)) if is_run else ()
        columns = [self._today.quote(name) for name in held if name not in left_out]
        count = self._today.count(
            self._macros.text("_count_unlike_rows", node["relation_name"], query, columns, self._today.text_type)
        )
        return None if count is None else count == 0


def _has_hook(node: Node) -> bool:
    return any(map(node["config"].get, HOOKS))


def _all_of(node: Node) -> str:
    return f"select * from {node.get('relation_name')}"


def _unlike(node: Node, build: str) -> str:
    name = name_of(node)
    if kind_of(node) == "snapshot":
        return (
            f"the snapshot {name} holds rows that today's code did not make. Drop it on this target, and run {build}."
        )
    if node["config"].get("full_refresh") is False:
        build = f"{build} after dropping its table, which full_refresh=false keeps"
    return (
        f"{name} does not hold what today's code gives. Run {build}, with the --vars that tieout has. "
        "If a column changes with every run, --ignore it."
    )
