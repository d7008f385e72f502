"""What `strobe c-library` does."""

import os
import sysconfig
from pathlib import Path

import click

from strobe.cli.status import DONE, FAILED, UNREADABLE, complain


def build_c_library(directory: Path) -> int:
    try:
        from strobe.integrations.native.build import build
    except ImportError as error:
        complain(str(error))
        return UNREADABLE
    from cffi import VerificationError

    if os.name != "posix" or not sysconfig.get_config_var("Py_ENABLE_SHARED"):
        complain("the library needs Linux or macOS, and a Python that was built with --enable-shared")
        return FAILED
    try:
        click.echo(build(directory))
    except (OSError, VerificationError) as error:
        complain(f"the library could not be built in {directory}: {error}")
        return FAILED
    return DONE
