"""Compiling the macros is a third of a small command's time, so Jinja keeps what it compiled for the next."""

import functools
import hashlib

import jinja2


@functools.cache
def _cache() -> jinja2.BytecodeCache:
    return jinja2.FileSystemBytecodeCache()


def template(environment: jinja2.Environment, source: str, dialect: str = "") -> jinja2.Template:
    """`dialect` tells environments apart that compile one source differently."""
    name = hashlib.sha256(f"{jinja2.__version__} {dialect} {source}".encode()).hexdigest()
    return environment.overlay(loader=jinja2.DictLoader({name: source}), bytecode_cache=_cache()).get_template(name)
