"""Paths that are URLs, against SeaweedFS and OpenSSH on loopback."""

import getpass
import hashlib
import io
import json
import os
import threading
import time
import uuid
import zipfile

import pyarrow as pa
import pytest

import servers
from support.project import Project, call, outcomes
from support.relay import Relay
from tieout.sources.landing.lander import Lander
from tieout.sources.options import Options
from tieout.sources.places import remote
from tieout.sources.store.folder import Store

pytestmark = pytest.mark.servers

ROWS = "id,amount\n1,10.50\n2,7.25\n"
LARGE = "id,note\n" + "".join(f"{number},{uuid.UUID(int=number * 7919).hex}\n" for number in range(30_000))


class Bucket:
    def __init__(self, server, relay):
        import s3fs

        self.relay, self._name = relay, f"exports/{uuid.uuid4().hex}"
        endpoint = f"http://127.0.0.1:{server.port}"
        self.files = s3fs.S3FileSystem(key="tieout", secret=servers.PASSWORD, endpoint_url=endpoint)
        self.url = f"s3://{self._name}"
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{relay.port}",
            "AWS_ACCESS_KEY_ID": "tieout",
            "AWS_SECRET_ACCESS_KEY": servers.PASSWORD,
        }

    def put(self, files):
        if not self.files.exists("exports"):
            self.files.mkdir("exports")
        self.files.pipe({f"{self._name}/{name}": as_bytes(content) for name, content in files.items()}, batch_size=8)


class Home:
    def __init__(self, server, relay):
        self.relay, self.folder, self.server = relay, server.folder / uuid.uuid4().hex, server
        self.url = f"sftp://{server.user or getpass.getuser()}@127.0.0.1:{relay.port}{self.folder}"
        self.environment = {
            "SFTP_KEY": (server.folder / "client").read_text(),
            "SFTP_KNOWN_HOSTS": f"[127.0.0.1]:{relay.port} {(server.folder / 'host.pub').read_text()}",
        }

    def put(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(as_bytes(content))
            os.utime(self.folder / name, (time.time() - 60,) * 2)


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


@pytest.fixture(scope="module")
def s3_server():
    with servers.s3() as server:
        yield server


@pytest.fixture(scope="module")
def sftp_server():
    with servers.sftp() as server:
        yield server


@pytest.fixture(autouse=True)
def no_other_credentials(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("AWS_", "SFTP_", "SSH_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("HOME", str(tmp_path))


def reached(kind, server, monkeypatch):
    place = kind(server, Relay(server.port))
    for name, value in place.environment.items():
        monkeypatch.setenv(name, value)
    yield place
    place.relay.close()


@pytest.fixture
def bucket(s3_server, monkeypatch, no_other_credentials):
    yield from reached(Bucket, s3_server, monkeypatch)


@pytest.fixture
def home(sftp_server, monkeypatch, no_other_credentials):
    yield from reached(Home, sftp_server, monkeypatch)


@pytest.fixture(params=["bucket", "home"])
def place(request):
    return request.getfixturevalue(request.param)


def test_globs_folders_zips_and_controls_work_as_on_disk(tieout, write, place, monkeypatch):
    monkeypatch.setattr(remote, "_TICK_SECONDS", 0)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("day=1/a.csv", ROWS)
    place.put(
        {
            "t/day=1/März #1?.csv": ROWS,
            "t/day=1/März #1?.csv.sha256": hashlib.sha256(ROWS.encode()).hexdigest(),
            "t/day=2/b.csv": "id,amount\n3,1.00\n",
            "t/_SUCCESS": "",
            "t.zip": packed.getvalue(),
        }
    )
    write("want.csv", "id,amount,day\n1,10.50,1\n2,7.25,1\n3,1.00,2\n")
    for path in ("t", "t/", "t/day=*/*.csv", "t/**/*.csv", "t/day=*"):
        columns = ("--ignore", "day") if path == "t/day=*" else ()
        assert tieout("diff", f"{place.url}/{path}", "want.csv", "--key", "id", "--json", *columns).json["agrees"], path
    reading = tieout("read", f"{place.url}/t/day=1", "--control-file", "{file}.sha256", "--json").json
    assert (reading["control"], reading["files"][0]["file"]) == ("passed", f"{place.url}/t/day=1/März #1?.csv")
    assert tieout("read", f"{place.url}/t.zip", "--json").json["records"] == 2
    tables = tieout("diff", place.url, place.url, "--all-tables", "--json").json["tables"]
    assert {name: table["left"] for name, table in tables.items()} == {"t": {"matched": 3}, "t.zip": {"matched": 2}}
    tieout("read", f"{place.url}/t/none.csv").fails_with("t/none.csv: no such file")
    tieout("read", f"{place.url}/none/*.csv").fails_with("no file matches")


def test_a_delta_table_is_read_without_the_files_of_other_versions(tieout, place, tmp_path):
    from deltalake import write_deltalake

    write_deltalake(tmp_path / "t", pa.table({"id": [1], "note": [os.urandom(300_000).hex()]}))
    write_deltalake(tmp_path / "t", pa.table({"id": [2, 3], "note": ["a", "b"]}), mode="overwrite")
    place.put({str(path.relative_to(tmp_path)): path.read_bytes() for path in tmp_path.glob("t/**/*.*")})
    reading = tieout("read", f"{place.url}/t", "--json").json
    assert (reading["records"], reading["files"][0]["version"]) == (2, 1)
    assert place.relay.received < 100_000


def test_a_listing_of_over_a_thousand_objects_is_whole(tieout, bucket):
    bucket.put({f"part-{number:04}.csv": "id\n1\n" for number in range(1004)} | {"part-1004.csv": "id\n2\n"})
    reading = tieout("read", f"{bucket.url}/part-*.csv", "--json")
    assert [file["file"][-13:] for file in reading.json["files"]] == ["part-0000.csv", "part-1004.csv"]
    assert reading.err.count("counts once") == 1003


def test_a_transfer_that_is_cut_is_an_error(tieout, place, monkeypatch):
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 2)
    place.put({"a.csv": LARGE})
    place.relay.cut_after = len(LARGE) // 2
    tieout("read", f"{place.url}/a.csv").fails_with("a.csv", "transfer was cut")


@pytest.mark.parametrize("name", ["a.csv", "a.zip"])
def test_a_file_that_is_replaced_with_the_same_size_and_time_is_read_again(home, tmp_path, monkeypatch, name):
    monkeypatch.setattr(remote, "_TICK_SECONDS", 0)

    def landed(rows):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(zipfile.ZipInfo("a.csv"), rows)
        home.put({name: rows if name == "a.csv" else packed.getvalue(), "a.ctl": f"sum={rows[-5:]}"})
        for path in home.folder.iterdir():
            os.utime(path, (10**9, 10**9))
        options = {"path": f"{home.url}/{name}", "control_file": "a.ctl", "control": "sum={total:amount}"}
        (part,) = Lander(Store(tmp_path / "landed"), tmp_path).land(Options.parse(options)).parts
        assert part.sha256 == hashlib.sha256(rows.encode()).hexdigest()
        return part.controls[0].stated, part.landed.parquet.stat().st_ino

    first = landed(ROWS)
    assert landed(ROWS.replace("7.25", "9.99"))[0] == "9.99"
    assert landed(ROWS) == first


def test_a_file_that_is_growing_is_an_error(tieout, home):
    home.put({"a.csv": ROWS})
    done = threading.Event()

    def upload():
        with (home.folder / "a.csv").open("a", buffering=1) as file:
            while not done.wait(0.3):
                file.write("3,1.00\n")

    threading.Thread(target=upload).start()
    try:
        tieout("read", f"{home.url}/*.csv").fails_with("a.csv", "still being uploaded")
    finally:
        done.set()


def test_a_file_that_arrives_while_the_others_are_fetched_is_an_error(tieout, bucket, monkeypatch):
    bucket.put({"a.csv": ROWS})
    copy_to = remote.RemoteFile.copy_to
    monkeypatch.setattr(remote.RemoteFile, "copy_to", lambda *given: (bucket.put({"b.csv": ROWS}), copy_to(*given)))
    tieout("read", f"{bucket.url}/*.csv").fails_with("b.csv", "still being uploaded")


def test_an_upload_under_another_name_or_in_parts_is_an_error(tieout, bucket, home):
    home.put({"a.csv": ROWS, "b.csv.filepart": ROWS})
    tieout("read", f"{home.url}/*.csv").fails_with("b.csv.filepart is still being uploaded")
    bucket.put({"a.csv": ROWS})
    key = f"{bucket.url}/b.csv".removeprefix("s3://exports/")
    bucket.files.call_s3("create_multipart_upload", Bucket="exports", Key=key)
    for path in ("*.csv", ""):
        tieout("read", f"{bucket.url}/{path}").fails_with("b.csv is still being uploaded")
    assert tieout("read", f"{bucket.url}/a*.csv", "--json").json["records"] == 2


def test_a_folder_that_may_not_be_listed_is_no_short_export(tieout, home):
    home.put({"day=1/a.csv": ROWS, "day=2/b.csv": "id,amount\n3,1\n"})
    (home.folder / "day=2").chmod(0)
    tieout("read", f"{home.url}/*/*.csv").fails_with("day=2", "refused")
    (home.folder / "day=2").chmod(0o755)


def test_a_link_is_followed_on_the_server(tieout, home):
    home.put({"archive/a.csv": ROWS})
    (home.folder / "latest.csv").symlink_to("archive/a.csv")
    url = home.url.replace(str(home.server.folder), "/~")
    assert tieout("read", f"{url}/*.csv", "--json").json["records"] == 2


def test_a_refused_login_names_the_variables_and_no_value(tieout, bucket, home, monkeypatch):
    bucket.put({"a.csv": ROWS})
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    monkeypatch.setenv("SFTP_KEY", str(home.server.folder / "host"))
    monkeypatch.setenv("SFTP_PASSWORD", "hunter2")
    for url, variable in ((bucket.url, "AWS_SECRET_ACCESS_KEY"), (home.url, "SFTP_KEY")):
        for path in ("a.csv", "*.csv"):
            result = tieout("diff", f"{url}/{path}", f"{url}/b.csv")
            result.fails_with("refused", variable)
            assert "hunter2" not in result.err
    assert home.relay.connections == 2
    for name, value in bucket.environment.items():
        monkeypatch.setenv(name.replace("AWS", "SHOP"), value)
    assert tieout("read", bucket.url, "--credentials-env", "SHOP", "--json").json["records"] == 2
    tieout("read", bucket.url, "--credentials-env", "NONE").fails_with("NONE_ACCESS_KEY_ID")


def test_a_host_whose_key_is_unknown_or_has_changed_is_refused(tieout, home, write, monkeypatch):
    home.put({"a.csv": ROWS})
    known = home.environment["SFTP_KNOWN_HOSTS"]
    monkeypatch.setenv("SFTP_KNOWN_HOSTS", f"{known.split()[0]} {(home.server.folder / 'client.pub').read_text()}")
    tieout("read", home.url).fails_with("host's key")
    monkeypatch.delenv("SFTP_KNOWN_HOSTS")
    write(".ssh/config", "UserKnownHostsFile none\nStrictHostKeyChecking no\n")
    tieout("read", home.url).fails_with("host's key", "known_hosts")
    write(".ssh/known_hosts", known)
    assert tieout("read", home.url, "--json").json["records"] == 2


def test_a_nightly_build_from_s3_against_sftp(tmp_path, bucket, home):
    changed = LARGE.replace("\n7,", "\n30007,")
    bucket.put({"day=2026-03-01/part-0.csv": LARGE, "day=2026-03-02/part-0.csv": LARGE + "30000,x\n"})
    home.put({"bank_20260301.csv": LARGE, "bank_20260301.ctl": "rows=30000"})
    home.put({"bank_20260302.csv": LARGE + "30000,x\n", "bank_20260302.ctl": "rows=30001"})
    quiet = {"AWS_EC2_METADATA_DISABLED": "true", "HOME": str(tmp_path)}
    project = Project(tmp_path / "project", env=bucket.environment | home.environment | quiet)
    control = {"control_file": "{stem}.ctl", "control": "rows={rows}"}
    sources = [
        project.source("shop", {"path": bucket.url + "/day={as_of}"}),
        project.source("bank", {"path": home.url + "/bank_{as_of:%Y%m%d}.csv", **control}),
    ]
    sides = [call("normalize", source, columns={"id": {}, "note": {}}) for source in sources]
    project.reconcile("pay", *sides, results=["left_only", "summary"], key="id")

    def night(day):
        before = bucket.relay.received, home.relay.received
        results = project.dbt("build", "--vars", f"{{tieout_as_of: {day}}}")
        assert {result["status"] for result in results.values()} == {"success"}, project.process.stdout
        fetched = [place.relay.received - then > len(LARGE) for place, then in zip((bucket, home), before, strict=True)]
        return outcomes(project.sql("select side, outcome, row_count from pay__summary"))["left"], fetched

    assert night("2026-03-02") == ({"matched": 30001}, [True, True])
    assert night("2026-03-01") == ({"matched": 30000}, [True, True])
    assert night("2026-03-01") == ({"matched": 30000}, [False, True])
    home.put({"bank_20260301.csv": changed})
    assert night("2026-03-01") == ({"matched": 29999, "left_only": 1}, [False, True])
    assert project.sql("select _file from pay__left_only") == [(f"{bucket.url}/day=2026-03-01/part-0.csv",)]
    ((inputs,),) = project.sql("select inputs from tieout_runs order by run_number desc limit 1")
    assert [(file["sha256"], file["control"]) for file in json.loads(inputs)] == [
        (hashlib.sha256(text.encode()).hexdigest(), control) for text, control in ((LARGE, "none"), (changed, "passed"))
    ]
    secrets = [servers.PASSWORD.encode(), home.environment["SFTP_KEY"].splitlines()[3].encode()]
    written = [path for path in project.folder.rglob("*") if path.is_file()]
    assert [path for path in written if any(secret in path.read_bytes() for secret in secrets)] == []
