"""The public names, which load on first use."""

import subprocess
import sys
from importlib import import_module

import pytest

from strobe import planning


@pytest.mark.parametrize("name", ["strobe.planning", "strobe.planning.hierarchical", "strobe.planning.uncertain"])
def test_every_export_is_there(name):
    package = import_module(name)
    assert [export for export in package.__all__ if not hasattr(package, export)] == []


def test_a_name_that_is_not_exported_is_an_error():
    with pytest.raises(AttributeError):
        _ = planning.Grounding


def test_importing_the_package_loads_none_of_its_modules():
    program = "import sys, strobe.planning; print(*(name for name in sys.modules if 'planning' in name))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["strobe.planning"]
