"""A table of items on any database, and actions on it."""

import importlib
import sqlite3
from contextlib import closing

import duckdb

from servers import PASSWORD
from tieout.repair.actions import Action
from tieout.repair.target import Target
from tieout.sources.options import Options
from tieout.warehouse.scratch import Scratch

TEXT = "back\\slash 'q' \"d\" `b` %s ? $1\nnext\r\té😀 "


class Database:
    """One table, named `items`."""

    def __init__(self, name, folder, server=None):
        self.name, self.folder, self.server = name, folder, server
        self.options = {"table": "items", **({"url_env": "ITEMS_URL"} if server else {"path": f"shop.{name}"})}

    def connect(self):
        if not self.server:
            return (sqlite3 if self.name == "sqlite" else duckdb).connect(str(self.folder / self.options["path"]))
        driver = importlib.import_module("pymysql" if self.name == "mariadb" else "psycopg2")
        return driver.connect(
            host="127.0.0.1", port=self.server.port, user="tieout", password=PASSWORD, database="tieout"
        )

    def sql(self, statement, *rows):
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            for row in rows or [()]:
                cursor.execute(statement.replace("?", "%s") if self.server else statement, row)
            found = [tuple(row) for row in cursor.fetchall()] if statement.startswith("select") else None
            connection.commit()
        return found

    def create(self, columns, *rows):
        self.sql("drop table if exists items")
        self.sql(f"create table items ({columns})")
        if rows:
            self.sql(f"insert into items values ({', '.join('?' * len(rows[0]))})", *rows)

    def rows(self, columns="*"):
        return sorted(self.sql(f"select {columns} from items"), key=str)

    def target(self, columns, drop=None, key="id", **options):
        with Scratch(self.folder) as scratch:
            side = scratch.build("side", "normalize", scratch.source("items", self.options), columns=columns, drop=drop)
            scratch.build("compared", "compare", side, side, key=key, **options)
            spec = scratch.macros.data("_compared_spec", scratch.nodes["model.compared"])
        return Target(Options.parse(self.options), self.folder, spec, "right", columns, drop)


def open_database(name, request, folder, monkeypatch):
    server = request.getfixturevalue(name) if name in ("postgres", "mariadb") else None
    if server:
        monkeypatch.setenv("ITEMS_URL", server.url())
    return Database(name, folder, server)


def insert(key, **after):
    return Action("insert", {"id": key}, None, after)


def update(key, before, **after):
    return Action("update", {"id": key}, before, after)


def delete(key, **before):
    return Action("delete", {"id": key}, before)
