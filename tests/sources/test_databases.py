"""What is particular to each database, in landing, in reading by key and in repair: zones, encodings, types and TLS."""

import datetime
import json
import re
import subprocess
import sys
import tempfile
import zoneinfo
from contextlib import closing
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

import servers
from support.items import Database, delete, insert, open_database, update
from support.project import ROOT
from tieout.base.errors import TieoutError, UnavailableError
from tieout.repair import writer
from tieout.sources import databases
from tieout.sources.databases.by_key import UnfitKeyError, open_table
from tieout.sources.options import Options

# In Berlin both are 02:30.
TWICE = ["2026-10-25 00:30:00.250000+00", "2026-10-25 01:30:00.250000+00"]


def texts(path, manifest):
    rows = pq.read_table(path, columns=[column.stored for column in manifest.columns]).to_pylist()
    return sorted((tuple(row.values()) for row in rows), key=str)


def landed(database, query=None):
    options = {**database.options, **({"table": None, "query": query} if query else {})}
    path = database.folder / "landed.parquet"
    manifest = databases.read(Options(**options), database.folder, path)
    return texts(path, manifest), [column.kind for column in manifest.columns]


def fetched(database, *keys, table="items"):
    """As the watcher reads, by the first column."""
    path, rows = database.folder / "fetched.parquet", []
    with open_table(Options(**database.options | {"table": table}), database.folder, read_only=True) as opened:
        key = opened.columns[:1]
        for match, group in opened.grouped(key, [(each,) for each in keys if opened.can_hold(key[0], each)]):
            rows += texts(path, opened.fetch(match, group, path))
    return rows


def is_the_time_in(zone, clock):
    return abs(datetime.datetime.now(zoneinfo.ZoneInfo(zone)).replace(tzinfo=None) - clock) < datetime.timedelta(
        minutes=20
    )


@pytest.fixture
def pg(request, tmp_path, monkeypatch):
    """Its zone is Pacific/Chatham, 13:45 ahead in summer."""
    database = open_database("postgres", request, tmp_path, monkeypatch)
    yield database
    database.sql("drop schema public cascade; create schema public")


@pytest.mark.servers
class TestPostgres:
    def test_a_view_sees_the_servers_zone_and_instants_land_in_utc(self, pg, monkeypatch):
        instants = [
            "0044-03-15 12:00:00+00 BC",
            "1850-01-01 00:00:00+00",
            "2026-03-01 23:30:00.25+00",
            "infinity",
            None,
        ]
        pg.create("id timestamptz", *[(each,) for each in instants])
        assert landed(pg) == ([(each,) for each in instants], ["timestamptz"])
        pg.sql("create view days as select id, id::date as day from items")
        expected = [(instants[2], "2026-03-02")]
        assert landed(pg, "select * from days where day = '2026-03-02'")[0] == expected
        assert fetched(pg, instants[2], table="days") == expected
        monkeypatch.setenv("ITEMS_URL", pg.server.url() + "?options=-c%20timezone%3DUTC")
        assert fetched(pg, instants[2], table="days") == [(instants[2], "2026-03-01")]

    def test_instants_within_a_value_land_in_utc_too(self, pg):
        query = "select at::date as day, array[at] as list, tstzrange(at, null) as span from items order by id"
        pg.create("id integer, at timestamptz", *[(number, "2026-03-01 23:30:00+00") for number in range(3)])
        assert landed(pg, query)[0] == [("2026-03-02", '{"2026-03-01 23:30:00+00"}', '["2026-03-01 23:30:00+00",)')] * 3

    def test_a_repair_leaves_defaults_to_the_servers_zone(self, pg):
        pg.create("id timestamptz, span tstzrange, made timestamp default now()")
        target = pg.target({"id": {"type": "timestamptz"}, "span": {}})
        assert writer.apply(target, [insert("2026-03-01 23:30:00+00", span='["2026-03-01 23:30:00+00",)')]) == ["write"]
        ((instant, made),) = pg.rows("id, made")
        assert instant == datetime.datetime(2026, 3, 1, 23, 30, tzinfo=datetime.UTC)
        assert is_the_time_in("Pacific/Chatham", made)

    def test_a_domain_is_the_type_beneath_it(self, pg):
        bases = {"numeric(9, 2)": "1.50", "bytea": "00ff", "timestamptz": "2026-03-01 23:30:00+00", "money": "1234.50"}
        for at, base in enumerate(bases):
            pg.sql(f"create domain inner_{at} as {base}; create domain outer_{at} as inner_{at}")
        pg.sql("create domain code as varchar(3) not null check (value <> 'bad')")
        pg.create("id code, c0 outer_0, c1 outer_1, c2 outer_2, c3 outer_3, city code")
        columns = {
            "id": {},
            "c0": {"type": "decimal(9,2)"},
            "c1": {},
            "c2": {"type": "timestamptz"},
            "c3": {"type": "decimal(9,2)"},
        }
        target = pg.target(columns | {"city": {"null_if": "n/a"}})
        row = {f"c{at}": text for at, text in enumerate(bases.values())} | {"city": None}
        assert writer.apply(target, [insert("abc", **row), delete("bad")]) == ["write", "already_done"]
        expected = [("abc", *bases.values(), "n/a")]
        assert landed(pg) == (expected, ["text", "number", "text", "timestamptz", "number", "text"])
        assert fetched(pg, "abc", "abcd", "bad") == expected
        with pytest.raises(TieoutError, match="check constraint"):
            writer.apply(target, [insert("bad", **row)])

    @pytest.mark.parametrize(
        ("type_name", "one", "other"),
        [
            ("inet", "10.0.0.1", "10.0.0.1/8"),
            ("address", "2001:db8::1", "::ffff:1.2.3.4"),
            ("cidr", "10.1.0.0/16", "10.1.0.1/32"),
            ("macaddr", "08:00:2b:01:02:03", "08:00:2b:01:02:04"),
            ("mood", "glad", "it's sad"),
            ("good_mood", "glad", "it's sad"),
            ("mood[]", "{glad}", "{glad,NULL}"),
            ("interval", "1 day", "24:00:00"),
            ("bit(3)", "101", "001"),
            ("char(4)", "ab", "abcd"),
            ("int4range", "[1,3)", "empty"),
            ("timetz", "10:00:00+02", "08:00:00+00"),
        ],
    )
    def test_other_types_are_the_text_that_a_client_shows(self, pg, type_name, one, other):
        pg.sql(
            "create type mood as enum ('glad', 'it''s sad'); create domain "
            "good_mood as mood; create domain address as inet"
        )
        pg.create(f"id {type_name}, value {type_name}", (one, one))
        assert landed(pg)[0] == fetched(pg, one, other) == [(one, one)]
        target = pg.target({"id": {}, "value": {}})
        assert (
            writer.apply(target, [update(one, {"value": one}, value=other), insert(other, value=one)]) == ["write"] * 2
        )
        assert writer.apply(target, [delete(one, value=other)]) == ["write"]
        assert landed(pg)[0] == [(other, one)]

    @pytest.mark.parametrize(
        ("encoding", "word"), [("LATIN1", "größe"), ("WIN1252", "€œ"), ("EUC_JP", "日本"), ("SQL_ASCII", "größe")]
    )
    def test_any_encoding_is_read_and_written(self, pg, monkeypatch, encoding, word):
        name = encoding.lower()
        with closing(pg.connect()) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"create database {name} encoding '{encoding}' template template0")
        url = f"{pg.server.url().rpartition('/')[0]}/{name}"
        monkeypatch.setenv("ITEMS_URL", url)
        with closing(pytest.importorskip("psycopg2").connect(url, client_encoding="utf8")) as connection, connection:
            connection.cursor().execute(
                f"create table items (id text, \"{word}\" text); insert into items values ('{word}', 'x')"
            )
        assert landed(pg)[0] == fetched(pg, word) == [(word, "x")]
        target = pg.target({"id": {}, "note": {"from": word}})
        assert writer.apply(target, [update(word, {"note": "x"}, note=word)]) == ["write"]
        if encoding != "SQL_ASCII":
            with pytest.raises(UnfitKeyError):
                fetched(pg, "😀")
            with pytest.raises(TieoutError, match=f"no equivalent in encoding .{encoding}"):
                writer.apply(target, [update(word, {"note": word}, note="😀")])
        else:
            with pytest.raises(TieoutError, match="invalid byte sequence"):
                landed(pg, "select chr(233) as latin")
            cure = re.search(r"```sql\n(.*?)```", (ROOT / "docs/sources.md").read_text(), re.DOTALL)[1]
            query = f"with customers as (select 1 as id, chr(233) || chr(92) as name) {cure}"
            assert landed(pg, query)[0] == [("1", "é\\")]
        assert landed(pg)[0] == [(word, word)]


@pytest.fixture(scope="module")
def certificates():
    """Two authorities, each its own server's certificate, in a folder that the server's user can read."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for stem in ("ours", "theirs"):
            command = (
                f"openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN={stem} -keyout {stem}.key -out {stem}.pem"
            )
            subprocess.run(
                [*command.split(), "-addext", "subjectAltName=DNS:localhost"],
                cwd=folder,
                check=True,
                capture_output=True,
            )
        for path in (folder, *folder.iterdir()):
            path.chmod(0o755)
        yield folder


@pytest.fixture(scope="module")
def berlin(certificates):
    with servers.mariadb(
        f"--ssl-cert={certificates}/ours.pem", f"--ssl-key={certificates}/ours.key", zone="Europe/Berlin"
    ) as server:
        yield server


@pytest.fixture
def maria(berlin, tmp_path, monkeypatch):
    monkeypatch.setenv("ITEMS_URL", berlin.url())
    return Database("mariadb", tmp_path, berlin)


@pytest.mark.servers
class TestMariadb:
    @pytest.mark.parametrize("index", ["", "primary key"])
    def test_both_instants_of_the_repeated_hour_are_written_found_and_read(self, maria, index):
        maria.create(f"id timestamp(6) {index}, paid timestamp(6) null, made datetime default now()")
        target = maria.target({"id": {"type": "timestamptz"}, "paid": {"type": "timestamptz"}})
        others = [f"2026-10-{day} 00:30:00.250000+00" for day in range(10, 25)]
        assert set(writer.apply(target, [insert(each, paid=each) for each in TWICE + others])) == {"write"}
        assert [float(seconds) for (seconds,) in maria.rows("unix_timestamp(id)")[-2:]] == [
            1792888200.25,
            1792891800.25,
        ]
        assert all(is_the_time_in("Europe/Berlin", made) for (made,) in maria.rows("made"))
        assert [[row[:2] for row in fetched(maria, each)] for each in TWICE] == [[(each, each)] for each in TWICE]
        swaps = [update(one, {"paid": one}, paid=other) for one, other in (TWICE, TWICE[::-1])]
        assert writer.apply(target, swaps) == ["write"] * 2
        assert writer.apply(target, [delete(each) for each in [TWICE[0], *others]]) == ["write"] * 16
        assert [row[:2] for row in landed(maria)[0]] == [(TWICE[1], TWICE[0])]

    def test_a_view_sees_the_servers_zone_unless_the_url_names_another(self, maria, monkeypatch):
        maria.create("id timestamp null")
        maria.sql(
            "set statement time_zone = '+00:00' for insert into items values ('2026-10-25 00:30'), ('2026-10-25 01:30')"
        )
        instants = ["2026-10-25 00:30:00+00", "2026-10-25 01:30:00+00"]
        for algorithm in ("merge", "temptable"):
            maria.sql(f"create or replace algorithm = {algorithm} view hours as select id, hour(id) as hour from items")
            assert landed(maria, "select * from hours")[0] == [(each, "2") for each in instants]
            assert fetched(maria, instants[1], table="hours") == [(instants[1], "2")]
        monkeypatch.setenv("ITEMS_URL", maria.server.url() + "?time_zone=+05:00")
        assert landed(maria, "select * from hours")[0] == list(zip(instants, "56", strict=True))
        monkeypatch.setenv("ITEMS_URL", maria.server.url() + "?time_zone=Nowhere")
        with pytest.raises(TieoutError, match="does not know the URL's time_zone"):
            landed(maria)

    def test_the_zero_date_is_not_null_and_a_time_out_of_range_is_not_written(self, maria):
        maria.create("id timestamp null, paid timestamp null", ("0000-00-00", None))
        zero = [("0000-00-00 00:00:00+00", None)]
        assert (
            landed(maria)[0]
            == fetched(maria, zero[0][0], "1969-01-01 00:00:00+00", "2200-01-01 00:00:00+00", "7")
            == zero
        )
        target = maria.target({"id": {"type": "timestamptz"}, "paid": {"type": "timestamptz"}})
        for instant in ("1970-01-01 00:00:00+00", "2200-01-01 00:00:00+00"):
            with pytest.raises(TieoutError, match=r"can(not)? hold"):
                writer.apply(target, [insert("2026-01-01 00:00:00+00", paid=instant)])
        assert landed(maria)[0] == zero

    @pytest.mark.parametrize(
        ("type_name", "one", "other"),
        [
            ("inet6", "2001:db8::1", "::1"),
            ("uuid", "123e4567-e89b-12d3-a456-426655440000", "123e4567-e89b-12d3-a456-426655440001"),
            ("enum('2', '1')", "1", "2"),
            ("set('a', 'b')", "a,b", "b"),
            ("varchar(9) character set latin1", "größe", "€"),
            (
                "point",
                "000000000101000000000000000000f03f0000000000000040",
                "0000000001010000000000000000000040000000000000f03f",
            ),
        ],
    )
    def test_other_types_are_found_and_written(self, maria, type_name, one, other):
        maria.create(f"id {type_name}, value {type_name}")
        target = maria.target({"id": {}, "value": {}})
        assert writer.apply(target, [insert(one, value=one), insert(other, value=one)]) == ["write"] * 2
        assert (
            writer.apply(target, [update(one, {"value": one}, value=other), delete(other, value=one)]) == ["write"] * 2
        )
        assert landed(maria)[0] == fetched(maria, one, other) == [(one, other)]

    @pytest.mark.parametrize("charset", ["utf8", "latin1"])
    def test_the_urls_charset_loses_no_character(self, maria, monkeypatch, charset):
        maria.create("id text", ("é😀",))
        monkeypatch.setenv("ITEMS_URL", f"{maria.server.url()}?charset={charset}")
        assert landed(maria)[0] == [("é😀",)]

    @pytest.mark.parametrize(
        ("host", "options", "refusal"),
        [
            ("127.0.0.1", "ssl_ca=ours.pem", None),
            ("127.0.0.1", "ssl_ca=ours.pem&ssl_verify_identity=false", None),
            ("localhost", "ssl_ca=ours.pem&ssl_verify_identity=true", None),
            ("127.0.0.1", "ssl_ca=theirs.pem&ssl_verify_cert=false", None),
            ("127.0.0.1", "ssl_ca=theirs.pem", "certificate was not accepted"),
            ("127.0.0.1", "ssl_ca=ours.pem&ssl_verify_identity=true", "certificate was not accepted"),
            ("localhost", "ssl_verify_identity=true", "certificate was not accepted"),
            ("127.0.0.1", "ssl_ca=missing.pem", "cannot be read"),
            ("127.0.0.1", "ssl_verify_identity=maybe", "true or false"),
        ],
    )
    def test_the_servers_certificate_is_checked(self, maria, certificates, monkeypatch, host, options, refusal):
        monkeypatch.chdir(certificates)
        monkeypatch.setenv("ITEMS_URL", f"{maria.server.url().replace('127.0.0.1', host)}?{options}")
        query = (
            "select variable_value <> '' as tls from information_schema.session_status "
            "where variable_name = 'ssl_cipher'"
        )
        if refusal:
            with pytest.raises(TieoutError, match=refusal) as raised:
                landed(maria, query)
            assert not isinstance(raised.value, UnavailableError)
        else:
            assert landed(maria, query)[0] == [("1",)]

    def test_a_server_without_tls_is_refused(self, maria, mariadb, certificates, monkeypatch):
        monkeypatch.setenv("ITEMS_URL", f"{mariadb.url()}?ssl_ca={certificates}/ours.pem")
        with pytest.raises(TieoutError, match="has no TLS"):
            landed(maria, "select 1 as one")


def test_a_duckdb_view_sees_the_machines_zone_and_instants_land_in_utc(tmp_path, write, monkeypatch):
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.execute("""
            create table items as select 1 as id, timestamptz '2026-03-01 23:30:00+00' as paid;
            create view days as select id, paid, paid::date as day, [paid] as list from items
        """)
    write("days.csv", "id,paid,day,list\n1,2026-03-01T23:30:00Z,2026-03-02,['2026-03-01 23:30:00+00']\n")
    # DuckDB learns the zone once in a process.
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    monkeypatch.setenv("SHOP_URL", "duckdb:///shop.duckdb")
    command = [
        sys.executable,
        "-m",
        "tieout",
        "diff",
        "days.csv",
        "days",
        "--right-url-env",
        "SHOP_URL",
        "--key",
        "id",
        "--json",
    ]
    assert json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout)["right"] == {"matched": 1}


@pytest.mark.parametrize("declared", ["text", "text primary key", "integer", "real", "blob", ""])
def test_a_sqlite_key_is_found_whatever_its_column_is_declared_to_be(tmp_path, declared):
    database = Database("sqlite", tmp_path)
    database.create(
        f"id {declared}, note text", *[(key, "x") for key in (b"\xab", b"\xcd", b"\xef", "word", 0.1 + 0.2)]
    )
    ratio = landed(database)[0][0][0]
    actions = [
        update("ab", {"note": "x"}, note="y"),
        delete("cd", note="x"),
        insert("ef", note="y"),
        delete("word"),
        delete(ratio),
    ]
    assert writer.apply(database.target({"id": {}, "note": {}}), actions) == [
        "write",
        "write",
        "stale",
        "write",
        "write",
    ]
    assert database.rows() == [(b"\xab", "y"), (b"\xef", "x")]


@pytest.mark.parametrize(("declared", "cell"), [("integer", "1,000"), ("blob", "01000")])
def test_a_sqlite_number_is_found_when_it_is_stored_as_text(tmp_path, declared, cell):
    database = Database("sqlite", tmp_path)
    database.create(f"id {declared}, note text", (cell, "x"))
    target = database.target({"id": {"type": "integer", "decimal_mark": "."}, "note": {}})
    assert writer.apply(target, [delete("1000", note="x")]) == ["write"]
    assert database.rows() == []
