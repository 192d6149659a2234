"""Keeps a watcher on the rules of the latest build, which may have changed an option or a decision."""

from tieout.base.errors import TieoutError, UnavailableError
from tieout.base.terminal import say
from tieout.dbt.project import Project
from tieout.runlog import chain
from tieout.watch.checker import Checker
from tieout.watch.options import Options
from tieout.watch.repairer import Repairer
from tieout.watch.rules import Rules, read_rules


class InForce:
    """The checker and the repairer for the rules that are in force."""

    def __init__(self, options: Options, project: Project, rules: Rules, watch_id: str) -> None:
        self._options, self._project, self._watch_id = options, project, watch_id
        self._builds = self._logged_builds()
        self._follow(rules)

    def close(self) -> None:
        self.checker.scratch.__exit__()

    def renew(self) -> None:
        if (builds := self._logged_builds()) == self._builds:
            return
        old = self.checker
        try:
            with self._project.open_file(wait=False) as warehouse:
                rules = read_rules(warehouse, old.rules.name, self._project.warehouse_path)
        except UnavailableError:
            return
        except TieoutError as error:
            say(f"tieout: warning: the earlier rules stay in force. {error}")
        else:
            if _key_of(rules) != _key_of(old.rules):
                raise TieoutError(f"{rules.name} was built with another key. Start watch again.")
            self._follow(rules)
            old.scratch.__exit__()
        self._builds = builds

    def _follow(self, rules: Rules) -> None:
        options, path = self._options, self._project.warehouse_path
        checker = Checker(rules, options.final, options.max_queries)
        self.repairer = (
            Repairer(checker, path, self._watch_id, allow_deletes=options.allow_deletes) if options.repair else None
        )
        self.checker = checker

    def _logged_builds(self) -> int:
        """The run log's file grows with each, and can be looked at without the warehouse's lock."""
        path = chain.path_beside(self._project.warehouse_path)
        return path.stat().st_size if path.exists() else 0


def _key_of(rules: Rules) -> list[tuple[str, str]]:
    return [(column["name"], column["type"]["name"]) for column in rules.spec["key"]]
