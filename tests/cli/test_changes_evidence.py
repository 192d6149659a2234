"""`tieout changes` passes nothing without evidence. Each model is a case, so that one build serves many."""

import hashlib
import shutil

import pytest

from support import warm
from support.project import Project, query_file

pytestmark = pytest.mark.slow

TABLE = "{{ config(materialized='table') }} "
ROWS = "{{ ref('numbers') }}"


class Shop(Project):
    """With no package of tieout's, and production in another schema."""

    def __init__(self, tieout, folder, models):
        super().__init__(folder, target="ci")
        shutil.rmtree(folder / "dbt_packages")
        self.tieout = tieout
        self.profile["outputs"] = {
            name: {"type": "duckdb", "path": "tieout.duckdb", "schema": name, "threads": 2} for name in ("prod", "ci")
        }
        self.write("seeds/numbers.csv", "id,n,day\n1,10,2026-01-01\n2,20,2026-01-02\n")
        for name, sql in models.items():
            self.model(name, sql)

    def macro(self, name, body):
        self.write(f"macros/{name}.sql", f"{{% macro {name}() %}}{body}{{% endmacro %}}")

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def build(self, *flags):
        results = self.dbt("build", *flags)
        assert self.process.returncode == 0, self.process.stdout[-3000:]
        return results

    def release(self):
        """`state` is production's whole target folder, and `manifest` has only that file."""
        self.build("--target", "prod")
        shutil.copytree(self.folder / "target", self.folder / "state", dirs_exist_ok=True)
        self.write("manifest/manifest.json", (self.folder / "target/manifest.json").read_text())

    def changes(self, *flags, state="state"):
        self.save()
        before = self.files()
        self.outcome = self.tieout("changes", "--state", state, "--json", *flags)
        assert self.outcome.out, self.outcome.err
        assert self.files() == before
        self.tables = self.outcome.parsed["tables"]
        return {name: table["status"] for name, table in self.tables.items()}

    def files(self):
        paths = filter(lambda path: path.is_file(), self.folder.rglob("*"))
        return {path: hashlib.sha256(path.read_bytes()).digest() for path in paths}


def snapshot(query, checked="all"):
    config = f"config(unique_key='id', strategy='check', check_cols={checked!r})"
    return f"{{% snapshot history %}}{{{{ {config} }}}} {query}{{% endsnapshot %}}"


def incremental(query, later, config="unique_key='id'"):
    return (
        f"{{{{ config(materialized='incremental', {config}) }}}} {query} "
        f"{{% if is_incremental() %}} where {later} {{% endif %}}"
    )


def test_what_dbt_does_not_find_modified(tieout, tmp_path, monkeypatch):
    times = "'{{ run_started_at }}' as loaded, '{{ target.name }} {{ target.schema }}' as place"
    shop = Shop(
        tieout,
        tmp_path,
        {
            "by_var": TABLE + f"select id, n * {{{{ var('rate') }}}} as n from {ROWS}",
            "below": "select * from {{ ref('by_var') }}",
            "by_macro": "select {{ rate() }} as n",
            "by_flag": "select {{ var('flag', 1) }} as n",
            "by_env": "select {{ env_var('SHOP_RATE', '1') }} as n",
            "unseen_macro": "select {{ context['hid' ~ 'den']() if execute }} as n",
            "by_hook": "{{ config(materialized='table', post_hook='update {{ this }} set n = {{ var(\"rate\") }}') }}"
            "select 0 as n",
            "by_source": "select * from {{ source('files', 'rates') }}",
            "other_var": f"select {{{{ var('other') }}}} as n, {times} from {ROWS}",
            "other_log": incremental(f"select id, {{{{ var('other') }}}} as n from {ROWS}", "id > 2"),
            "no_var": f"select {times} {{% if execute %}}{{% do print(run_query('select 1')) %}}{{% endif %}}",
        },
    )
    shop.settings["vars"] = {"rate": 1, "other": 5, "file": "a"}
    shop.macro("rate", "{{ var('rate') }}")
    shop.macro("hidden", "1")
    location = {"external_location": "{{ var('file') }}.csv"}
    shop.properties["sources"].append({"name": "files", "tables": [{"name": "rates", "meta": location}]})
    shop.write("a.csv", "n\n1\n")
    shop.write("b.csv", "n\n2\n")
    shop.release()
    assert shop.changes() == {} and shop.outcome.status == 0
    # Compiled SQL shows every var but a hook's.
    assert shop.changes(state="manifest") == {"by_hook": "broke"}
    shop.save()
    assert shop.tieout("changes", "--state", "state", "--markdown").out == "## tieout: no model is modified\n"

    shop.settings["vars"] |= {"rate": 2, "file": "b"}
    shop.macro("hidden", "2")
    monkeypatch.setenv("SHOP_RATE", "2")
    flag = ("--vars", "{flag: 2}")
    changed = {"by_var", "below", "by_macro", "by_flag", "by_env", "unseen_macro", "by_hook", "by_source"}
    assert shop.changes(*flag) == dict.fromkeys(changed, "broke") and shop.outcome.status == 2
    assert "state:modified leaves out by_var" in shop.tables["below"]["error"]
    shop.build(*flag)
    for state in ("state", "manifest"):
        assert shop.changes(*flag, state=state) == dict.fromkeys(changed, "differs")


def test_a_manifest_with_no_compiled_sql(tieout, tmp_path, monkeypatch):
    shop = Shop(tieout, tmp_path, {"reader": "select {{ var('rate') }} as n", "plain": "select 1 as n"})
    shop.settings["vars"] = {"rate": "{{ env_var('SHOP_RATE', '1') }}"}
    shop.release()
    warm.run(tmp_path, ["parse", "--target", "prod", "--target-path", "parsed"])
    assert shop.changes(state="parsed") == {}
    with monkeypatch.context() as patch:
        patch.setenv("SHOP_RATE", "2")
        assert shop.changes(state="parsed") == {"reader": "broke"}
    (tmp_path / "parsed/partial_parse.msgpack").unlink()
    assert shop.changes(state="parsed") == {"reader": "broke"}
    assert "env_var('SHOP_RATE')" in shop.tables["reader"]["error"]
    shop.build(*shop.tables["reader"]["error"].split("`")[1].split()[2:])
    assert shop.changes(state="parsed") == {"reader": "agrees"}
    shop.settings["on-run-start"] = "select 1"
    assert shop.changes() == dict.fromkeys(("numbers", "reader", "plain"), "broke")
    shop.settings["on-run-end"] = "update {{ target.schema }}.missing set n = 2"
    shop.dbt("build")
    assert set(shop.changes().values()) == {"broke"}


def test_a_table_from_other_code(tieout, tmp_path):
    models = {
        "by_macro": TABLE + "select {{ rate() }} as n",
        "by_seed": TABLE + "select * from {{ ref('rates') }}",
        "inlined": "{{ config(materialized='ephemeral') }} select 1 as n",
        "by_inlined": TABLE + "select * from {{ ref('inlined') }}",
        "old_view": "select 1 as n",
        "hooked": "{{ config(materialized='table', post_hook='select 1') }} select 1 as n",
        "failing": TABLE + "select cast('1' as integer) as n",
        "retyped": TABLE + "select cast(1 as integer) as n",
    }
    shop = Shop(tieout, tmp_path, models)
    shop.macro("rate", "1")
    shop.write("seeds/rates.csv", "n\n1\n")
    shop.release()
    shop.build()
    shop.macro("rate", "2")
    shop.write("seeds/rates.csv", "n\n2\n")
    for name in ("inlined", "old_view"):
        shop.edit(f"models/{name}.sql", "1", "2")
    shop.edit("models/hooked.sql", "'select 1'", "'update {{ this }} set n = 2'")
    shop.edit("models/failing.sql", "'1'", "'zq7'")
    shop.edit("models/retyped.sql", "integer", "bigint")
    names = {*models, "rates"} - {"inlined"}
    assert shop.changes() == dict.fromkeys(names, "broke")
    assert "zq7" not in shop.outcome.out
    shop.dbt("build", "--select", "failing")
    shop.dbt("docs", "generate")
    assert shop.changes() == dict.fromkeys(names, "broke")

    shop.edit("models/failing.sql", "'zq7'", "'2'")
    shop.build("--target", "prod", "--select", "numbers")
    shop.build("--select", "rates", "by_macro", "old_view")
    shop.build("--select", "by_inlined", "failing", "hooked", "retyped")
    assert shop.changes() == dict.fromkeys(names, "differs") | {"by_seed": "broke", "retyped": "agrees"}
    assert "was INTEGER and is BIGINT" in shop.tables["retyped"]["notes"][0]


def test_ordinary_flows_get_an_answer(tieout, tmp_path):
    contract = {"contract": {"enforced": True}, "materialized": "table"}
    models = {
        "parent": TABLE + f"select id, n from {ROWS}",
        "child": TABLE + "select *, null as nothing, [id] as ids, n / 3 as third from {{ ref('parent') }}",
        "stamped": TABLE + "select id, now() as at, '{{ run_started_at }}' as since from {{ ref('parent') }}",
        "promised": "select cast(id as decimal(9,2)) as id from {{ ref('parent') }}",
        "granted": "{{ config(materialized='table', post_hook='select 1') }} select id from {{ ref('parent') }}",
        "writer": "{% if execute %}{% do run_query('create or replace table mark as select now()') %}{% endif %}"
        "select id from {{ ref('parent') }}",
    }
    shop = Shop(tieout, tmp_path, models)
    shop.properties["models"].append(
        {"name": "promised", "config": contract, "columns": [{"name": "id", "data_type": "decimal(9,2)"}]}
    )
    shop.settings["seeds"] = {"+event_time": "day"}
    shop.release()
    shop.edit("models/parent.sql", "id, n", "id, n + 0 as n")
    ignored, same = ("--ignore", "at,since"), dict.fromkeys(models, "agrees")
    deferred = ("--select", "state:modified+", "--defer", "--state", "state")
    shop.build(*deferred)
    assert shop.changes() == same | {"stamped": "differs"}
    shop.model("writer", "select id from {{ ref('parent') }}")
    shop.dbt("test")
    assert shop.changes(*ignored) == same and shop.outcome.status == 0
    for partly in (["--empty"], ["--sample", "{start: '2026-01-02', end: '2026-01-03'}"]):
        shop.build(*partly)
        assert set(shop.changes(*ignored).values()) == {"broke"}

    # An unchanged seed of this target's is stale, and so is what is built on it.
    shop.build("--select", "numbers")
    shop.sql("delete from ci.numbers where id = 2")
    shop.build(*deferred)
    assert set(shop.changes(*ignored).values()) == {"broke"}
    assert "numbers does not hold" in shop.tables["child"]["error"]
    shop.build(*deferred, "--favor-state")
    assert shop.changes(*ignored) == same

    # dbt's record is true of a table that another checkout has since replaced.
    shop.edit("models/child.sql", "n / 3", "n / 4")
    shop.build()
    shop.sql("create or replace table ci.child as from prod.child")
    assert shop.changes(*ignored) == same | {"child": "broke"}


def test_seeds_and_python(tieout, tmp_path):
    shop = Shop(tieout, tmp_path, {})
    shop.write("models/coded.py", "def model(dbt, session):\n    return session.sql('select 1 as n')\n")
    shop.write("seeds/large.csv", "note\n" + ("x" * 999 + "\n") * 1100)
    shop.write("seeds/kinds.csv", "yes,at,part,note\ntrue,2026-01-01 10:00:00,1.50,it's\n,,,\n")
    shop.release()
    shop.build()
    shop.edit("seeds/large.csv", "note\nx", "note\ny")
    shop.edit("seeds/kinds.csv", "1.50", "1.5")
    shop.edit("models/coded.py", "1 as n", "2 as n")
    assert shop.changes() == {"large": "broke", "coded": "broke", "kinds": "agrees"}
    # dbt loads a seed into the table that it finds, whose column rounds this.
    shop.edit("seeds/numbers.csv", ",10,", ",10.2,")
    shop.build()
    assert shop.changes() == {"large": "differs", "coded": "differs", "kinds": "agrees", "numbers": "broke"}
    assert "--full-refresh" in shop.tables["numbers"]["error"]


def test_a_build_for_another_target(tieout, tmp_path):
    """Both files have one name, so their relations have too."""
    shop = Shop(tieout, tmp_path, {"hooked": "{{ config(materialized='table', post_hook='select 1') }} select 1 as n"})
    for name in ("prod", "ci", "other"):
        shop.profile["outputs"][name] = {"type": "duckdb", "path": f"{name}/shop.duckdb"}
        (tmp_path / name).mkdir()
    shop.release()
    shop.build()
    shop.edit("models/hooked.sql", "1 as n", "2 as n")
    shop.build("--target", "other")
    assert shop.changes("--against", "prod") == {"hooked": "broke"}
    assert query_file(tmp_path / "ci/shop.duckdb", "from hooked") == [(1,)]


def test_tables_that_keep_older_rows(tieout, tmp_path):
    newer, query = "id > (select max(id) from {{ this }})", f"select id, n from {ROWS}"
    batches = "incremental_strategy='microbatch', event_time='day', begin='2025-01-01', batch_size='year', lookback=0"
    models = {
        "edited": incremental(query, newer),
        "below": TABLE + "select * from {{ ref('edited') }}",
        "harmless": incremental(query, newer),
        "kept": incremental(query, newer, "full_refresh=false"),
        "batched": f"{{{{ config(materialized='incremental', {batches}) }}}} "
        "select id, n, day - 365 as day from {{ ref('dated') }}",
        "dated": f"{{{{ config(event_time='seen') }}}} select *, day - 365 as seen from {ROWS}",
    }
    shop = Shop(tieout, tmp_path, models)
    shop.write("snapshots/history.sql", snapshot(query))
    shop.release()
    shop.build()
    for name in ("models/edited", "models/kept", "models/batched", "snapshots/history"):
        shop.edit(f"{name}.sql", "id, n", "id, n * 2 as n")
    shop.edit("models/harmless.sql", "id, n", "id, n + 0 as n")
    shop.build()
    stale = dict.fromkeys(("edited", "below", "kept", "batched", "history"), "broke")
    assert shop.changes() == stale | {"harmless": "agrees"}
    assert "--full-refresh" in shop.tables["below"]["error"] and "Drop it" in shop.tables["history"]["error"]
    shop.sql("drop table ci.history")
    shop.build("--full-refresh")
    expected = dict.fromkeys(stale, "differs") | {"kept": "broke", "harmless": "agrees"}
    assert shop.changes() == expected
    shop.dbt("docs", "generate")
    assert shop.changes() == expected


def test_an_incremental_branch_that_never_ran(tieout, tmp_path):
    query = f"select id, n from {ROWS}"
    models = {
        "in_text": incremental(query, "id > 2"),
        "in_macro": f"{{{{ config(materialized='incremental', unique_key='id') }}}} {query} {{{{ newer() }}}}",
        "in_var": "{% set last = var('last') %}" + incremental(query, "id > {{ last }}"),
        "in_config": incremental(query, "id > 2"),
        "elsewhere": incremental(query, "id > 2"),
    }
    shop = Shop(tieout, tmp_path, models)
    shop.settings["vars"] = {"last": 2}
    shop.macro("newer", "{% if is_incremental() %} where id > 2 {% endif %}")
    shop.write("snapshots/history.sql", snapshot(query))
    shop.release()
    shop.settings["vars"] = {"last": 3}
    for name in ("models/in_text", "macros/newer"):
        shop.edit(f"{name}.sql", "id > 2", "id > 3")
    shop.edit("models/in_config.sql", "unique_key='id'", "unique_key='n'")
    shop.edit("models/elsewhere.sql", "id, n", "id, n + 0 as n")
    shop.write("snapshots/history.sql", snapshot(query, ["n"]))
    shop.edit("models/in_text.sql", "id, n", "id, n * 2 as n")
    shop.build()
    names = {*models, "history"}
    stamps = ("--ignore", "dbt_scd_id,dbt_updated_at,dbt_valid_from")
    assert shop.changes(*stamps) == dict.fromkeys(names, "unchecked") | {"elsewhere": "agrees", "in_text": "differs"}
    assert shop.outcome.status == 2
    comment = tieout("changes", "--state", "state", "--markdown", *stamps).out
    assert "| in_text | changed | 0 | 0 | 2 |" in comment and "| in_macro | not checked | 0 | 0 | 0 |" in comment
    assert "the data of 1 of 6 models changes, and 4 could not be checked" in comment
    assert comment.count("incremental run is not checked") == 5
    shop.build()
    assert shop.changes(*stamps) == dict.fromkeys(names, "agrees") | {"in_text": "differs"}


def test_values_that_cannot_be_compared_are_no_zero(tieout, tmp_path):
    shop = Shop(tieout, tmp_path, {"sums": "{{ config(unique_key='id') }} select 1 as id, date '2026-01-01' as total"})
    shop.release()
    shop.edit("models/sums.sql", "date '2026-01-01'", "true")
    shop.build()
    assert shop.changes() == {"sums": "differs"}
    assert (shop.tables["sums"]["rows_changed"], shop.tables["sums"]["not_compared"]) == ("not compared", ["total"])
    comment = tieout("changes", "--state", "state", "--markdown").out
    assert "| 0 | 0 | not compared | total: not compared<br>column total was DATE and is BOOLEAN |" in comment
    assert "sums.total: its values are not compared" in tieout("changes", "--state", "state").out
