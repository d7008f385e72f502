"""Builds libstrobe with cffi's embedding mode."""

import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

from cffi import FFI

HERE = Path(__file__).parent
MODULE = "_strobe_embedded"
DECLARATIONS = """
typedef uint64_t strobe_env;
typedef struct { int64_t fuel; int64_t memory; double seconds; } strobe_limits;
void set_message(const char *);
void *malloc(size_t);
"""
# Paths are given as the library's Python will read them, in UTF-8, whatever this one's locale is.
ROOT, EXECUTABLE = (os.fsencode(each).decode(errors="surrogateescape") for each in (HERE.parents[2], sys.executable))
START = f"""
import sys
from {MODULE} import ffi, lib
if {ROOT!a} not in sys.path:
    sys.path.insert(0, {ROOT!a})
from strobe.integrations.native.embedded import Interface
Interface(ffi, lib).install()
"""


def build(directory: Path) -> Path:
    """Writes strobe.h and the library, whose path it returns."""
    source = (HERE / "library.c").read_text(encoding="utf-8")
    twins = "".join(f'extern "Python" {each}' for each in re.findall(r"static (int run_.*;)", source))
    executable = "".join(f"\\x{ord(letter):x}" for letter in EXECUTABLE)
    python_library = sysconfig.get_config_var("LIBDIR")
    builder = FFI()
    builder.cdef(DECLARATIONS + twins)
    builder.embedding_init_code(START)
    builder.set_source(
        MODULE,
        f'#define STROBE_PYTHON L"{executable}"\n{source}',
        include_dirs=[str(HERE)],
        library_dirs=[python_library],
        runtime_library_dirs=[python_library],
    )
    directory.mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "strobe.h", directory)
    with TemporaryDirectory() as scratch:
        return Path(shutil.copy(builder.compile(scratch, target="libstrobe.*"), directory))
