"""`tieout read` on part files in a folder, a zip file, S3 and SFTP, at a usual size and at ten times that."""

import getpass
import os
import shutil
import sys
from pathlib import Path

import duckdb
import fsspec

import servers
from benchmark.measure import BIN, Run, check, json_of, measure, show, show_ratio

_ROWS_A_FILE = 2500


def compare(folder: Path, usual: int) -> None:
    runs: dict[str, list[Run]] = {}
    with servers.s3() as s3, servers.sftp() as sftp:
        env = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{s3.port}",
            "AWS_ACCESS_KEY_ID": "tieout",
            "AWS_SECRET_ACCESS_KEY": servers.PASSWORD,
            "AWS_EC2_METADATA_DISABLED": "true",
            "SFTP_KEY": str(sftp.folder / "client"),
            "SFTP_KNOWN_HOSTS": f"[127.0.0.1]:{sftp.port} {(sftp.folder / 'host.pub').read_text()}",
        }
        for rows in (usual, usual * 10):
            print(f"places: {rows:,} rows in {rows // _ROWS_A_FILE:,} CSV files", flush=True)
            parts = sftp.folder / f"rows{rows}"
            # A child's peak memory starts from its parent's, so this process must stay small.
            measure(sys.executable, "-m", __name__, parts, str(rows), env=env)
            paths = {
                "folder": str(parts),
                "zip": shutil.make_archive(str(folder / "parts"), "zip", parts),
                "S3": f"s3://{parts.name}",
                "SFTP": f"sftp://{sftp.user or getpass.getuser()}@127.0.0.1:{sftp.port}{parts}",
            }
            for name, path in paths.items():
                show(name, run := measure(BIN / "tieout", "read", path, "--json", env=env))
                check(name, {"records": json_of(run)["records"]}, {"records": rows})
                runs.setdefault(name, []).append(run)
            os.remove(paths["zip"])
    for name, (small, large) in runs.items():
        show_ratio(f"{name}, time at ten times the size", large.seconds, small.seconds, 10)
        show_ratio(f"{name}, memory at ten times the size", large.gigabytes, small.gigabytes, 10)


if __name__ == "__main__":
    table = Path(sys.argv[1])
    rows_of = f"select i as id, md5(i::varchar) as note, i // {_ROWS_A_FILE} as day from range({int(sys.argv[2])}) t(i)"
    duckdb.sql(f"copy ({rows_of}) to '{table}' (format csv, partition_by day)")
    bucket = fsspec.filesystem("s3")
    bucket.mkdir(table.name)
    bucket.put(f"{table}/", f"{table.name}/", recursive=True, batch_size=8)
