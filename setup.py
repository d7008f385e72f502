"""Builds `strobe._core` and the planners' extensions. Everything else is in pyproject.toml.

`CPPFLAGS=-DSTROBE_SWITCH_DISPATCH` gives the portable build, which dispatches with a switch. An `-O` in
`CFLAGS` replaces `-O2`.
"""

import os
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PLANNING = Path("core/planning")
# A guest's product is rounded before it is added to, on every processor.
FLAGS = ["-fno-strict-aliasing", "-fwrapv", "-ffp-contract=off"]
if not any(flag.startswith("-O") for flag in os.environ.get("CFLAGS", "").split()):
    FLAGS += ["-O2", "-g0"]
# Without these gcc merges the jumps that end the machine's handlers, and they can no longer be predicted apart.
GCC_FLAGS = ["-fno-tree-vectorize", "-fno-gcse", "-fno-crossjumping"]
# Nor does it otherwise give a jump of its own to each way out of a handler.
GCC_FLAGS += ["--param=max-goto-duplication-insns=32"]
# gcc takes the address of each handler's label for a pointer to a local variable.
GCC_FLAGS += ["-Wno-dangling-pointer"]


def is_gcc(compiler_command: list[str]) -> bool:
    """Asks the compiler, because `cc` can be anything and `gcc` is clang on macOS."""
    macros = subprocess.run(
        [*compiler_command, "-dM", "-E", "-x", "c", "-"], input="", capture_output=True, text=True, check=True
    ).stdout.split()
    return "__GNUC__" in macros and "__clang__" not in macros


@contextmanager
def showing_progress() -> Iterator[None]:
    """Prints a line every ten seconds, since the compilers say nothing for minutes. `pip install -v` shows them."""
    start, ended = time.monotonic(), threading.Event()

    def report() -> None:
        while not ended.wait(10):
            print(f"Still compiling Strobe's core ({time.monotonic() - start:.0f} s)", flush=True)

    print("Compiling Strobe's core, which takes a few minutes", flush=True)
    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


class BuildCore(build_ext):
    """Translates the Cython only when building, so that an sdist holds sources and no generated C."""

    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or True
        if os.name == "nt":
            self.compiler = self.compiler or "mingw32"  # Microsoft's lacks the built-ins of core/platform/platform.h

    @showing_progress()
    def build_extensions(self) -> None:
        for extension in self.extensions:
            (translated,) = cythonize([extension], include_path=["core"], build_dir="build", force=self.force)
            extension.sources, extension.extra_compile_args = translated.sources, FLAGS
            if extension.name == "strobe._core" and is_gcc(self.compiler.compiler_so):
                extension.extra_compile_args = FLAGS + GCC_FLAGS
        super().build_extensions()


def extension(source: Path) -> Extension:
    """core/host/_core.pyx becomes strobe._core, and core/planning/_classical.pyx strobe.planning._classical."""
    planning = source.is_relative_to(PLANNING)
    files = [path for path in Path("core").rglob("*") if path.is_file() and path.is_relative_to(PLANNING) == planning]
    return Extension(
        ".".join(["strobe", *source.with_suffix("").parts[1:]]) if planning else "strobe._core",
        sources=[source.as_posix()],
        include_dirs=["core"],
        depends=sorted(path.as_posix() for path in files),
    )


setup(
    ext_modules=[extension(source) for source in sorted(Path("core").rglob("*.pyx"))],
    cmdclass={"build_ext": BuildCore},
)
