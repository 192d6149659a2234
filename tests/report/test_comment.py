"""The comment of `tieout changes`, for a model that was compared while something beside it was not."""

import pytest

from tieout.report.check import Check
from tieout.report.comment import as_comment
from tieout.report.many import Compared


@pytest.mark.parametrize(
    ("outcome", "title", "counts"),
    [
        ("matched", "1 of 1 model could not be checked", "0 | 0 | 0"),
        ("different", "the data of 1 of 1 model changes, and 1 could not be checked", "0 | 0 | 2"),
    ],
)
def test_an_unchecked_model_keeps_its_counts(outcome, title, counts):
    found = {"left": {outcome: 2}, "right": {outcome: 2}, "schema": {"types": {}}, "first_in": []}
    comment = as_comment([Compared("log", "unchecked", Check("log", "compare", "broke"), ["id"], found)])
    assert comment.startswith(f"## tieout: {title}\n")
    assert f"| log | not checked | {counts} |" in comment and "The same as" not in comment
