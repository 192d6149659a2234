"""How today's code may differ from that of an earlier manifest, also where dbt's state:modified sees nothing.

Each answer is the reason in words, or None if the code is shown to be the same. No reason holds a value.
"""

import datetime
import difflib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from tieout.dbt.manifest import Manifest, Setting, has_query, is_microbatch, kind_of, name_of
from tieout.dbt.project import Project
from tieout.dbt.today import Compiled, Suppose, Today
from tieout.macros import Node

TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?")
HOOKS = {"pre-hook", "post-hook", "sql_header"}
_SETTING = re.compile(r"""\b(var|env_var)\b\W*(\w*)""")
# What makes the same code compile to other SQL at another time or place.
_OUTSIDE = re.compile(
    r"\b(target|run_query|statement|modules|run_started_at|invocation_\w+|flags|thread_id|selected_resources)\b"
    r"|\badapter\.get_|\.(schema|database)\b"
)
_IDLE = {"tags", "docs", "persist_docs", "grants", "group", "access", "schema", "database", "alias"}
_IDLE |= {"target_schema", "target_database"}
_BESIDE_THE_QUERY = HOOKS | {"contract", "begin", "batch_size", "updated_at", "strategy", "dbt_valid_to_current"}
_OF_LATER_RUNS = re.compile(
    r"materialized|unique_key|\w*(strategy|predicates|hard_deletes)|merge_\w+|on_schema_change|lookback|batch_size"
    r"|event_time|check_cols|updated_at"
)


class Edits:
    def __init__(
        self,
        project: Project,
        today: Today,
        then: Manifest,
        deferred: Mapping[str, Node],
        targets: Sequence[Any],
        others: Mapping[str, Node] | None = None,
    ) -> None:
        """`deferred` are production's nodes for those that this target lacks. `targets` are dbt's `target` as it may
        have been then, and `others` the nodes to which it may have deferred."""
        self._today, self._now, self._then = today, today.manifest, then
        self._deferred, self._targets, self._others = deferred, targets, others or {}
        names = [target["name"] for target in targets]
        self._had_vars = then.had_vars_of(self._now, project.variables, project.configuration.profile, names)
        self.of = cache(self._of)
        self._compiled = cache(self._compile)

    def _of(self, id_: str) -> str | None:
        """Of the node itself, and not of those above it."""
        new, old = self._now.nodes[id_], self._then.nodes.get(id_)
        if not old:
            return "it is new"
        if kind_of(new) == "source":
            return _source_edit(old, new)
        if new["checksum"]["name"] == "path":
            return "dbt keeps no checksum of so large a seed"
        is_edited = old["checksum"] != new["checksum"] if kind_of(new) == "seed" else old["raw_code"] != new["raw_code"]
        if is_edited or self._then.parents(id_) != self._now.parents(id_):
            return "it is edited"
        if keys := self._configs(id_):
            return f"its {min(keys)} is changed"
        if reason := self._macro_edit(new["depends_on"]["macros"]) or self.beside_query(id_):
            return reason
        return self._query_edit(id_) if has_query(new) else self._unshown(self._named(id_))

    def beside_query(self, id_: str) -> str | None:
        """Of what else shapes a node's table, so that its query does not show it."""
        node = self._now.nodes[id_]
        if keys := self._configs(id_) & _BESIDE_THE_QUERY:
            return f"its {min(keys)} is changed"
        if _contract(node) != _contract(self._then.nodes.get(id_)):
            return "its contract is changed"
        own = (f"materialization_{kind_of(node)}_", f"get_incremental_{node['config'].get('incremental_strategy')}_")
        macros = self._now.reached(each for each, name in self._own_macros.items() if name.startswith(own))
        hooks = json.dumps([node["config"].get(key) for key in sorted(HOOKS)])
        macros |= self._now.reached(each for each in node["depends_on"]["macros"] if each.split(".")[-1] in hooks)
        return self._of_every_table or self._macro_edit(macros) or self._unshown(self._settings_in(hooks, macros))

    def of_later_runs(self, id_: str) -> str | None:
        """Of what an incremental model or a snapshot does only to a table that exists."""
        node = self._now.nodes[id_]
        if kind_of(node) not in ("incremental", "snapshot") or id_ not in self._then.nodes:
            return None
        if keys := set(filter(_OF_LATER_RUNS.fullmatch, self._configs(id_))):
            return "it has become incremental" if "materialized" in keys else f"its {min(keys)} is changed"
        if kind_of(node) == "snapshot":
            return None
        if not has_query(node):
            return self.of(id_) if "is_incremental" in node["raw_code"] else None
        branch = self._branch(id_)
        if branch is None or branch != self._branch(id_, self._then):
            return "its incremental branch is changed"
        if not self._was_compiled(id_, is_incremental=True, code=self._then):
            return self._unshown(self._of_one_branch(id_), "its incremental branch")
        return None

    def _query_edit(self, id_: str) -> str | None:
        node = self._now.nodes[id_]
        ways = {way: self._compiled(id_, way) for way in {False, kind_of(node) == "incremental"}}
        macros = {macro for each in ways.values() for macro in each.macros}
        if reason := self._macro_edit(macros):
            return reason
        settings = {setting for each in ways.values() for setting in each.settings}
        if any(each.sql is None for each in ways.values()):
            return self._unshown(settings | self._named(id_))
        if is_microbatch(node) or not self._then.nodes[id_].get("compiled_code"):
            return self._unshown(settings)
        for way, compiled in ways.items():
            if self._was_compiled(id_, is_incremental=way):
                others = self._of_one_branch(id_) if len(ways) > 1 else ()
                return self._unshown(
                    each for each in others if self._compiled(id_, way, None, each).sql == compiled.sql
                )
        code = [self._now.nodes[each]["raw_code"] for each in (id_, *self._now.inlined(id_))]
        code += [self._now.macros[each]["macro_sql"] for each in macros]
        if self._unshown(settings) or not _OUTSIDE.search("\n".join(code)):
            return "it compiles to other SQL"
        return None

    def _compile(
        self, id_: str, is_incremental: bool, code: Manifest | None = None, nudged: Setting | None = None
    ) -> Compiled:
        suppose = replace(self._supposed(id_), is_incremental=is_incremental, code=code, nudged=nudged)
        return self._today.compile(id_, suppose)

    def _supposed(self, id_: str) -> Suppose:
        """At the time of that manifest. dbt does not keep run_started_at, so the SQL itself may have to say."""
        began = self._then.metadata.get("invocation_started_at") or self._then.metadata["generated_at"]
        moment = datetime.datetime.fromisoformat(began).replace(tzinfo=datetime.UTC)
        for text in TIMESTAMP.findall(self._then.nodes[id_].get("compiled_code") or ""):
            if text[:10] == began[:10]:
                written = datetime.datetime.fromisoformat(text).replace(tzinfo=datetime.UTC)
                moment = written if abs(written - moment) < datetime.timedelta(minutes=1) else moment
        names = {"run_started_at": moment, "invocation_id": self._then.metadata["invocation_id"]}
        inputs = self._now.inputs(id_)
        deferred = {each: node for each, node in self._deferred.items() if each in inputs}
        return Suppose(names=names, deferred=deferred)

    def _was_compiled(self, id_: str, *, is_incremental: bool, code: Manifest | None = None) -> bool:
        """Whether that manifest has the SQL that today's settings give, but for its target."""
        recorded, here = self._then.nodes[id_].get("compiled_code"), self._compiled(id_, is_incremental, code).sql
        if not recorded or here is None:
            return False
        wanted = self._placeless(id_, recorded)
        if self._placeless(id_, here) == wanted:
            return True
        suppose = replace(self._supposed(id_), is_incremental=is_incremental, code=code)
        there = (replace(suppose, names={**suppose.names, "target": target}) for target in self._targets)
        return any(self._placeless(id_, self._today.compile(id_, each).sql or "") == wanted for each in there)

    def _placeless(self, id_: str, sql: str) -> str:
        manifests = (self._now, self._then)
        ids = {each for manifest in manifests for each in (id_, *manifest.inputs(id_))}
        nodes = [manifest.nodes[each] for manifest in manifests for each in ids if each in manifest.nodes]
        places = {node["relation_name"]: node["unique_id"] for node in nodes if node.get("relation_name")}
        places |= {
            node["relation_name"]: each
            for each, node in self._others.items()
            if each in ids and node.get("relation_name")
        }
        for name in sorted(places, key=len, reverse=True):
            sql = sql.replace(name, places[name])
        return sql

    def _branch(self, id_: str, code: Manifest | None = None, nudged: Setting | None = None) -> list[Any] | None:
        """The words that an incremental run takes out of the query, and those that it puts in."""
        whole, later = (self._compiled(id_, way, code, nudged).sql for way in (False, True))
        if whole is None or later is None:
            return None
        old, new = whole.split(), later.split()
        steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        return [(old[a:b], new[c:d]) for step, a, b, c, d in steps if step != "equal"]

    def _of_one_branch(self, id_: str) -> set[Setting]:
        """The settings that may have changed, and on which the difference between the two ways to run depends."""
        whole, later = (self._compiled(id_, way).settings for way in (False, True))
        return {
            each
            for each in whole | later
            if self._unshown([each]) and (each in whole ^ later or self._branch(id_, None, each) != self._branch(id_))
        }

    def _configs(self, id_: str) -> set[str]:
        """The keys whose values differ, other than by the target."""
        new, old = self._now.nodes[id_], self._then.nodes.get(id_, {"config": {}, "unrendered_config": {}})
        keys = set()
        for key in (new["unrendered_config"].keys() | old["unrendered_config"].keys() | HOOKS) - _IDLE:
            written = new["unrendered_config"].get(key)
            is_by_target = key not in HOOKS and written == old["unrendered_config"].get(key) and _is_by_target(written)
            if not is_by_target and _value(new, key) != _value(old, key):
                keys.add(key)
        return keys

    @cached_property
    def _own_macros(self) -> dict[str, str]:
        """By id, the names of those that are not dbt's or an adapter's."""
        engine = self._now.metadata["adapter_type"]
        return {
            id_: macro["name"]
            for manifest in (self._then, self._now)
            for id_, macro in manifest.macros.items()
            if macro["package_name"] not in ("dbt", f"dbt_{engine}", "dbt_postgres")
        }

    @cached_property
    def _edited_macros(self) -> set[str]:
        """By name, since one that is added or removed changes which of its namesakes runs."""
        old, new = ({id_: each["macro_sql"] for id_, each in one.macros.items()} for one in (self._then, self._now))
        return {_stem(id_) for id_ in self._own_macros if old.get(id_) != new.get(id_)}

    def _macro_edit(self, macros: Iterable[str]) -> str | None:
        edited = self._edited_macros & set(map(_stem, self._now.reached(macros)))
        return f"the macro {min(edited)} is changed" if edited else None

    @cached_property
    def _of_every_table(self) -> str | None:
        """The project's hooks, and its own versions of the macros by which dbt builds."""
        old, new = (
            {
                id_: node
                for id_, node in each.nodes.items()
                if kind_of(node) == "operation" and node["package_name"] != "tieout"
            }
            for each in (self._then, self._now)
        )
        for id_ in sorted(old.keys() | new.keys()):
            if id_ not in old or id_ not in new or old[id_]["raw_code"] != new[id_]["raw_code"]:
                return "an on-run-start or on-run-end hook is changed"
            macros = self._now.reached(new[id_]["depends_on"]["macros"])
            # Packages that log each run read many vars of their own.
            own = [each for each in macros if each.split(".")[1] == self._now.metadata["project_name"]]
            settings = self._settings_in(new[id_]["raw_code"], own)
            if reason := self._macro_edit(macros) or self._unshown(settings, "a hook of the project"):
                return reason
        builtin = self._now.macros.keys() - self._own_macros.keys()
        building = self._now.reached(each for each in builtin if ".materialization_" in each)
        overriding = {_stem(each) for each in building}
        return self._macro_edit([*building, *(each for each in self._own_macros if _stem(each) in overriding)])

    def _named(self, id_: str) -> set[Setting]:
        node = self._now.nodes[id_]
        macros = self._now.reached(node["depends_on"]["macros"])
        return self._settings_in(node["raw_code"], macros) if node.get("language") == "sql" else set()

    def _settings_in(self, code: str, macros: Iterable[str]) -> set[Setting]:
        """Of code that is not compiled here. A var's own value may read the environment."""
        own = [each for each in macros if each in self._own_macros and not each.startswith("macro.tieout.")]
        code += "".join(self._now.macros[each]["macro_sql"] for each in own)
        found = {Setting(*each) for each in _SETTING.findall(code)}
        values = [value for name, value in self._today.project_vars if Setting("var", name) in found]
        return found | {Setting(*each) for each in _SETTING.findall("".join(values))}

    def _unshown(self, settings: Iterable[Setting], reader: str = "it") -> str | None:
        for each in sorted(settings):
            if not (self._had_vars if each.kind == "var" else self._then.had_env_var_of(self._now, each.name)):
                return f"{reader} reads {each}, which may have changed"
        return None


def _source_edit(old: Node, new: Node) -> str | None:
    keys = ["identifier", "meta", "source_meta", "external"]
    place = [new.get("unrendered_database") or "target.database", new.get("unrendered_schema")]
    keys += [key for key, written in zip(("database", "schema"), place, strict=True) if not _is_by_target(written)]
    is_edited = any(old.get(key) != new.get(key) for key in keys)
    is_edited |= any(_value(old, key) != _value(new, key) for key in ("meta", "event_time"))
    return f"the source {name_of(new)} is changed" if is_edited else None


def _is_by_target(written: Any) -> bool:
    return bool(re.search(r"\btarget\b\W+(name|schema|database)\b", str(written))) and not _SETTING.search(str(written))


def _value(node: Node, key: str) -> Any:
    value = node["config"].get(key) or None
    return [hook["sql"] for hook in value] if value and key.endswith("-hook") else value


def _contract(node: Node | None) -> Any:
    if not node or not (node["config"].get("contract") or {}).get("enforced"):
        return None
    return [(name, each["data_type"], len(each["constraints"])) for name, each in node["columns"].items()]


def _stem(macro: str) -> str:
    """Without its package, or the adapter for which it is dispatched."""
    return macro.split(".")[-1].split("__", 1)[-1]
