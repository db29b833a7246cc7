import doctest
from pathlib import Path

import statewave_search as sw


def test_the_examples_of_the_page_run():
    page = Path(__file__).parents[2] / "docs/python.md"
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, tried) == (0, page.read_text("utf-8").count("\n>>> "))


def test_the_example_of_the_package_runs():
    assert tuple(doctest.testmod(sw)) == (0, 2)
