"""The only way from Python to the macros: the public ones, and those in queries, where each is described."""

from collections.abc import Callable, Sequence
from typing import Any

from tieout.macros.jinja import Namespace

Data = dict[str, Any]
Node = dict[str, Any]
Key = Sequence[str | bool | None]


def finding(code: str, message: str | None = None) -> Data:
    """What a command hands to the macros, which alone turn it into a verdict."""
    return {"code": code, "message": message and message.removesuffix(".")}


class Macros:
    """`context` holds the few of dbt's names that the macros use. Or it is dbt's own, with the macros `installed`."""

    def __init__(self, context: Data, installed: Callable[[str], Callable[..., Any]] | None = None) -> None:
        self.namespace = Namespace(context, installed)
        self._types: dict[str, Data] = {}

    def model(self, macro: str, *inputs: Any, **options: Any) -> str:
        """The SQL of a model that is one call of a public macro."""
        if macro.startswith("_"):
            raise ValueError(f"{macro} is private")
        return str(self._call(macro, *inputs, **options))

    def bank_rules(self) -> list[Data]:
        return list(self._call("bank_rules"))

    def run_hook(self, text: str) -> None:
        self.namespace.render(text)

    def checks(self) -> Data:
        return self._data("_command_checks")

    def test_checks(self) -> list[Node]:
        return list(self._call("_command_test_checks"))

    def node(self, node: Node) -> Data:
        return self._data("_command_node", node)

    def prepare(self) -> None:
        self._call("_command_prepare")

    def quoted(self, name: str) -> str:
        return self._text("_command_quoted", name)

    def literal(self, text: str) -> str:
        return self._text("_command_literal", text)

    def type_sql(self, spelling: str) -> str:
        return self._text("_command_type_sql", spelling)

    def sorted_text(self, value: str) -> str:
        return self._text("_command_sorted_text", value)

    def text_rows(self, records: list[Data]) -> str:
        return self._text("_command_text_rows", records)

    def texts(self, relation: object) -> Data:
        return self._data("_command_texts", relation)

    def unsettled(self, sides: Data, shared: dict[str, str], keys: Sequence[Sequence[str]]) -> str:
        return self._text("_command_unsettled", sides, shared, keys)

    def unlike(self, relation: str, query: str, columns: Sequence[str], text_type: str) -> str:
        return self._text("_command_unlike", relation, query, columns, text_type)

    def reconciling(self, matched: Node) -> Data:
        return self._data("_command_reconciling", matched)

    def signing(self, matched: Node, statement: object, suggestions: str, findings: list[Data], month: Data) -> Data:
        return self._data("_command_signing", matched, statement, suggestions, findings, month)

    def digest(self, check: Node) -> str:
        return self._text("_command_digest", check)

    def key_text(self, text: str, type_: Data) -> str | bool:
        found: str | bool = self._call("_command_key_text", text, type_)
        return found

    def batch(self) -> str:
        return self._text("_command_batch")

    def secret(self, options: Data) -> str | None:
        return self._call("_command_secret", options) or None

    def columns(self, relation: object) -> list[str]:
        return self._texts("_command_columns", relation)

    def spec(self, compared: Node) -> Data:
        return self._data("_command_spec", compared)

    def history(self, name: str) -> str:
        return self._text("_command_history", name)

    def status(self, batch: str | None) -> str:
        return self._text("_command_status", batch)

    def code(self, check: Node) -> Data:
        return self._data("_command_code", check)

    def standing(self, check: Node, status: Data, record: Data, seen: Data) -> Data:
        return self._data("_command_standing", check, status, record, seen)

    def remapped(self, node: Node, logged: Data) -> list[str]:
        return self._texts("_command_remapped", node, logged)

    def type(self, spelling: str) -> Data:
        if spelling not in self._types:
            self._types[spelling] = self._data("_command_type", spelling)
        return self._types[spelling]

    def types_meet(self, one: str, other: str) -> bool:
        return bool(self._call("_command_types_meet", one, other))

    def names(self, names: Sequence[str] = ()) -> Data:
        return self._data("_command_names", names)

    def currencies(self, processor: str | None = None) -> Data:
        return self._data("_command_currencies", processor)

    def cells(self, landing: Data, header: str, null_if: list[str], negative: str | None) -> Data:
        return self._data("_command_cells", landing, header, null_if, negative)

    def is_date(self, formats: Sequence[str], *, or_clear: bool = False) -> str:
        return self._text("_command_is_date", formats, or_clear)

    def controls(self, landing: Data, decimal_marks: dict[str, str | None]) -> Data:
        return self._data("_command_controls", landing, decimal_marks)

    def balance(self, table: str) -> Data:
        return self._data("_command_balance", table)

    def totals(self, relation: object, names: Sequence[str]) -> Data:
        return self._data("_command_totals", relation, names)

    def record(self, check: Node, findings: Sequence[Data] = ()) -> Data:
        return self._data("_command_record", check, findings)

    def judged(self, result: Data) -> Data:
        return self._data("_command_judged", result)

    def secrets(self, check: Node) -> list[str]:
        return self._texts("_command_secrets", check)

    def stakes(self, compared: Node) -> Data:
        return self._data("_command_stakes", compared)

    def test(self, name: str, tested: object, arguments: Data) -> str:
        return self._text("_command_test", name, tested, arguments)

    def question(self, check: Node) -> Data:
        return self._data("_command_question", check)

    def explain(self, check: Node, question: Data, key: Key) -> Data:
        return self._data("_command_explain", check, question, key)

    def stage(self, spec: Data, stage: Data, keys: Sequence[Key], new_keys: Sequence[Key]) -> Data:
        return self._data("_command_stage", spec, stage, keys, new_keys)

    def guards(self, compared: Node, spec: Data, plans: list[Node]) -> Data:
        return self._data("_command_guards", compared, spec, plans)

    def withheld(self, plan: Node) -> list[str]:
        return self._texts("_command_withheld", plan)

    def keyed(self, spec: Data, relation: object, columns: Sequence[str] = (), *, side: str | None = None) -> str:
        return self._text("_command_keyed", spec, relation, list(columns), side)

    def mapping(self, spec: Data, columns: Data) -> Data:
        return self._data("_command_mapping", spec, columns)

    def judge(self, spec: Data, target: str, *, compared: object = None, shown: Sequence[str] = ()) -> Data:
        return self._data("_command_judge", spec, target, compared, shown)

    def key_texts(self, spec: Data) -> list[str]:
        return self._texts("_command_key_texts", spec)

    def key_verdicts(self, spec: Data, compared: object, finals: dict[str, str]) -> str:
        return self._text("_command_key_verdicts", spec, compared, finals)

    def load(self, source: Node, models: list[Node]) -> Data:
        return self._data("_command_load", source, models)

    def load_receipt(self, *, is_broken: bool) -> Data:
        return self._data("_command_load_receipt", is_broken)

    def _call(self, macro: str, /, *arguments: Any, **options: Any) -> Any:
        try:
            return self.namespace[macro](*arguments, **options)
        finally:
            # Here the graph and the tables change between calls.
            self.namespace.forget()

    # A macro's none comes back as an empty answer.
    def _data(self, macro: str, *arguments: Any) -> Data:
        return dict(self._call(macro, *arguments) or {})

    def _text(self, macro: str, *arguments: Any) -> str:
        return str(self._call(macro, *arguments) or "")

    def _texts(self, macro: str, *arguments: Any) -> list[str]:
        return list(self._call(macro, *arguments))
