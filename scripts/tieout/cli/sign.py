"""`tieout sign`: closes a month."""

import os
from argparse import Namespace
from functools import partial

from tieout.base.terminal import show
from tieout.cli.project import project_of
from tieout.close.signing import despite_in_words, sign
from tieout.close.subject import opened


def run(arguments: Namespace) -> int:
    with opened(arguments.name, partial(project_of, arguments)) as subject:
        path, signature = sign(subject, arguments.prepared_by, arguments.approved_by, arguments.despite)
    how = f"--after {os.path.relpath(path)}" if subject.folder else f"carried=ref('{path.stem}')"
    show(f"Signed as of {signature['as_of']}, in {os.path.relpath(path)}. Start the next month with {how}.")
    for line in despite_in_words(signature):
        show(line)
    return 0
