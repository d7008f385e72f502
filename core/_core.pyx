# cython: language_level=3, cdivision=True, boundscheck=False, initializedcheck=False
# cython: auto_pickle=False, autotestdict=False, binding=False, embedsignature=True, cpow=False
"""Strobe's interpreter. The files below are one module, so that the C compiler sees all of it at once."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.number cimport PyNumber_Index
from cpython.object cimport PyTypeObject
from cpython.pythread cimport (WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_get_thread_ident,
                               PyThread_release_lock, PyThread_type_lock)
from cpython.ref cimport Py_INCREF, Py_XDECREF, PyObject
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from cpython.unicode cimport PyUnicode_GET_LENGTH
from libc.math cimport (INFINITY, NAN, acos, asin, atan, atan2, ceil, copysign, cos, exp, fabs, floor, frexp, isfinite,
                        isinf, isnan, ldexp, log, log2, nearbyint, pow, signbit, sin, sqrt, tan, trunc)
from libc.math cimport acosh, asinh, atanh, cosh, erf, erfc, lgamma, log10, round as round_half_away, sinh, tanh
from libc.setjmp cimport jmp_buf
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport calloc, free, qsort, realloc
from libc.string cimport memchr, memcmp, memcpy, memmove, memset, strchr, strlen

from platform cimport *

from _thread import allocate_lock
from time import monotonic

cdef dict modules = __import__("sys").modules


cdef object import_module(str name):
    """For modules that start-up should not wait for."""
    return modules.get(name) or __import__(name)


# Values and memory.
include "values.pxi"
include "state.pxi"
include "fuel.pxi"
include "scratch.pxi"
include "symbols.pxi"
include "names.pxi"
include "heap.pxi"
include "trie.pxi"
include "identities.pxi"
include "overlay.pxi"
include "collector.pxi"
include "large.pxi"
include "segments.pxi"
include "globals.pxi"
include "history.pxi"
include "trail.pxi"
include "solutions.pxi"

# Data.
include "conditions.pxi"
include "sequences.pxi"
include "integers.pxi"
include "numbers.pxi"
include "numerals.pxi"
include "equality.pxi"
include "tables.pxi"

# The pipeline.
include "reader.pxi"
include "table_literals.pxi"
include "forms.pxi"
include "scopes.pxi"
include "expander.pxi"
include "macros.pxi"
include "derived.pxi"
include "quasiquote.pxi"
include "reflection.pxi"
include "bytecode.pxi"
include "inlining.pxi"
include "emitter.pxi"
include "tracing.pxi"
include "loops.pxi"
include "compiler.pxi"
include "stack.pxi"
include "calls.pxi"
include "machine.pxi"
include "printer.pxi"

include "primitives/arguments.pxi"
include "primitives/predicates.pxi"
include "primitives/arithmetic.pxi"
include "primitives/lists.pxi"
include "primitives/arrays.pxi"
include "primitives/text.pxi"
include "primitives/hash_tables.pxi"
include "primitives/records.pxi"
include "primitives/control.pxi"
include "primitives/ports.pxi"
include "primitives/evaluation.pxi"
include "primitives/reflective.pxi"

# Prolog.
include "logic/terms.pxi"
include "logic/unification.pxi"
include "logic/keys.pxi"
include "logic/clauses.pxi"
include "logic/likenesses.pxi"
include "logic/database.pxi"
include "logic/functions.pxi"
include "logic/steps.pxi"
include "logic/code.pxi"
include "logic/choices.pxi"
include "logic/engine.pxi"
include "logic/builtins.pxi"
include "logic/syntax.pxi"
include "logic/queries.pxi"

include "snapshots/format.pxi"
include "snapshots/writer.pxi"
include "snapshots/differences.pxi"
include "snapshots/tables.pxi"
include "snapshots/supplement.pxi"
include "snapshots/liveness.pxi"
include "snapshots/frames.pxi"
include "snapshots/loader.pxi"
include "snapshots/validation.pxi"
include "snapshots/logic.pxi"

# What faces Python.
include "host/limits.pxi"
include "host/pool.pxi"
include "host/turn.pxi"
include "host/admission.pxi"
include "host/waiting.pxi"
include "host/handles.pxi"
include "host/conversion.pxi"
include "host/native.pxi"
include "host/spool.pxi"
include "host/reports.pxi"
include "host/environment.pxi"
include "host/guests.pxi"
include "host/archives.pxi"
include "host/allowance.pxi"
include "host/logic_library.pxi"
