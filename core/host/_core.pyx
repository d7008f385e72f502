# cython: language_level=3, cdivision=True, boundscheck=False, initializedcheck=False
# cython: auto_pickle=False, autotestdict=False, binding=False, embedsignature=True, cpow=False
"""Strobe's interpreter. The files below are one module, so that the C compiler sees all of it at once."""

cimport cython
from cpython.contextvars cimport get_value
from cpython.exc cimport PyErr_CheckSignals
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.number cimport PyNumber_Index
from cpython.object cimport PyTypeObject
from cpython.pythread cimport (WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_get_thread_ident,
                               PyThread_release_lock, PyThread_type_lock)
from cpython.ref cimport Py_INCREF, Py_XDECREF, PyObject
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.math cimport (INFINITY, NAN, acos, asin, atan, atan2, ceil, copysign, cos, exp, fabs, floor, frexp, isfinite,
                        isinf, isnan, ldexp, log, log2, nearbyint, pow, signbit, sin, sqrt, tan, trunc)
from libc.math cimport acosh, asinh, atanh, cosh, erf, erfc, lgamma, log10, round as round_half_away, sinh, tanh
from libc.math cimport M_PI, cbrt, exp2, expm1, fma, fmod, log1p, nextafter, remainder as ieee_remainder, tgamma
from libc.setjmp cimport jmp_buf
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport atoi, calloc, free, qsort, realloc
from libc.string cimport memchr, memcmp, memcpy, memmove, memset, strchr, strlen

from time import monotonic, perf_counter

# What C and Python provide.
include "../platform/declarations.pxi"
include "../platform/modules.pxi"

# How values and the machine's state are laid out.
include "../object/layouts.pxi"
include "../object/kinds.pxi"
include "../object/values.pxi"
include "../object/code.pxi"
include "../object/classes.pxi"
include "../object/state.pxi"
include "../object/ordering.pxi"
include "../object/similarity.pxi"

# Allocation, collection and commit.
include "../heap/fuel.pxi"
include "../heap/scratch.pxi"
include "../heap/symbols.pxi"
include "../heap/nursery.pxi"
include "../heap/trie.pxi"
include "../heap/identities.pxi"
include "../heap/overlay.pxi"
include "../heap/collector.pxi"
include "../heap/large_objects.pxi"
include "../heap/segments.pxi"
include "../heap/globals.pxi"
include "../heap/history.pxi"

# Operations on data, which all languages share.
include "../runtime/names.pxi"
include "../runtime/python_values.pxi"
include "../runtime/primitives.pxi"
include "../runtime/conditions.pxi"
include "../runtime/sequences.pxi"
include "../runtime/integers.pxi"
include "../runtime/numbers.pxi"
include "../runtime/numerals.pxi"
include "../runtime/text.pxi"
include "../runtime/structures.pxi"
include "../runtime/equality.pxi"
include "../runtime/tables.pxi"
include "../runtime/trail.pxi"
include "../runtime/arguments.pxi"
include "../runtime/records.pxi"
include "../runtime/texts.pxi"
include "../runtime/arrays.pxi"
include "../runtime/dicts.pxi"
include "../runtime/instances.pxi"
include "../runtime/borrowing.pxi"
include "../runtime/dates.pxi"
include "../runtime/strftime.pxi"
include "../runtime/strptime.pxi"
include "../runtime/printer.pxi"
include "../runtime/output_buffer.pxi"
include "../runtime/regex/programs.pxi"
include "../runtime/regex/sets.pxi"
include "../runtime/regex/tokens.pxi"
include "../runtime/regex/parser.pxi"
include "../runtime/regex/guards.pxi"
include "../runtime/regex/compiler.pxi"
include "../runtime/regex/cache.pxi"
include "../runtime/regex/matcher.pxi"
include "../runtime/regex/templates.pxi"
include "../runtime/json.pxi"
include "../runtime/csv.pxi"

# The core forms that a language is translated to.
include "../ir/forms.pxi"

# The register machine.
include "../vm/opcodes.pxi"
include "../vm/inlining.pxi"
include "../vm/stack.pxi"
include "../vm/calls.pxi"
include "../vm/containers.pxi"
include "../vm/generators.pxi"
include "../vm/machine.pxi"

# Core forms to the machine's code.
include "../compiler/emitter.pxi"
include "../compiler/stack_maps.pxi"
include "../compiler/loops.pxi"
include "../compiler/compiler.pxi"
include "../compiler/exits.pxi"

# Scheme.
include "../languages/scheme/reader.pxi"
include "../languages/scheme/table_literals.pxi"
include "../languages/scheme/scopes.pxi"
include "../languages/scheme/expander.pxi"
include "../languages/scheme/macros.pxi"
include "../languages/scheme/derived_forms.pxi"
include "../languages/scheme/quasiquote.pxi"
include "../languages/scheme/reflection.pxi"
include "../languages/scheme/solutions.pxi"
include "../languages/scheme/primitives/predicates.pxi"
include "../languages/scheme/primitives/arithmetic.pxi"
include "../languages/scheme/primitives/lists.pxi"
include "../languages/scheme/primitives/arrays.pxi"
include "../languages/scheme/primitives/text.pxi"
include "../languages/scheme/primitives/hash_tables.pxi"
include "../languages/scheme/primitives/records.pxi"
include "../languages/scheme/primitives/control.pxi"
include "../languages/scheme/primitives/ports.pxi"
include "../languages/scheme/primitives/regexps.pxi"
include "../languages/scheme/primitives/dates.pxi"
include "../languages/scheme/primitives/json.pxi"
include "../languages/scheme/primitives/csv.pxi"
include "../languages/scheme/primitives/evaluation.pxi"
include "../languages/scheme/primitives/reflective.pxi"
include "../languages/scheme/primitives/inlined.pxi"

# Prolog.
include "../languages/prolog/terms.pxi"
include "../languages/prolog/unification.pxi"
include "../languages/prolog/keys.pxi"
include "../languages/prolog/clauses.pxi"
include "../languages/prolog/similarity.pxi"
include "../languages/prolog/database.pxi"
include "../languages/prolog/functions.pxi"
include "../languages/prolog/steps.pxi"
include "../languages/prolog/code.pxi"
include "../languages/prolog/choices.pxi"
include "../languages/prolog/engine.pxi"
include "../languages/prolog/builtins.pxi"
include "../languages/prolog/operators.pxi"
include "../languages/prolog/text.pxi"
include "../languages/prolog/tokens.pxi"
include "../languages/prolog/prescan.pxi"
include "../languages/prolog/parser.pxi"
include "../languages/prolog/writer.pxi"
include "../languages/prolog/syntax.pxi"
include "../languages/prolog/queries.pxi"

# Python's objects.
include "../languages/python/syntax.pxi"
include "../languages/python/statics.pxi"
include "../languages/python/natives.pxi"
include "../languages/python/errors.pxi"
include "../languages/python/classes.pxi"
include "../languages/python/hierarchy.pxi"
include "../languages/python/objects/calls.pxi"
include "../languages/python/objects/attributes.pxi"
include "../languages/python/objects/members.pxi"
include "../languages/python/objects/generators.pxi"
include "../languages/python/objects/unwinding.pxi"
include "../languages/python/objects/operators.pxi"

# Python's containers.
include "../languages/python/containers/keys.pxi"
include "../languages/python/containers/comparisons.pxi"
include "../languages/python/containers/set_tables.pxi"
include "../languages/python/containers/slices.pxi"
include "../languages/python/containers/iterators.pxi"
include "../languages/python/containers/iterator_tools.pxi"
include "../languages/python/containers/ranges.pxi"
include "../languages/python/containers/sequences.pxi"
include "../languages/python/containers/lists.pxi"
include "../languages/python/containers/sorting.pxi"
include "../languages/python/containers/dicts.pxi"
include "../languages/python/containers/sets.pxi"
include "../languages/python/containers/reductions.pxi"

# Python's text.
include "../languages/python/text/spans.pxi"
include "../languages/python/text/searching.pxi"
include "../languages/python/text/splitting.pxi"
include "../languages/python/text/cases.pxi"
include "../languages/python/text/codecs.pxi"
include "../languages/python/text/operators.pxi"
include "../languages/python/text/binary.pxi"
include "../languages/python/text/reprs.pxi"
include "../languages/python/text/float_digits.pxi"
include "../languages/python/text/format_specs.pxi"
include "../languages/python/text/format_fields.pxi"
include "../languages/python/text/interpolation.pxi"
include "../languages/python/text/borrowed.pxi"

# Python's numbers.
include "../languages/python/numbers/representation.pxi"
include "../languages/python/numbers/int_text.pxi"
include "../languages/python/numbers/float_text.pxi"
include "../languages/python/numbers/operators.pxi"
include "../languages/python/numbers/methods.pxi"
include "../languages/python/numbers/library_natives.pxi"
include "../languages/python/numbers/math.pxi"
include "../languages/python/numbers/random.pxi"
include "../languages/python/numbers/borrowing.pxi"
include "../languages/python/numbers/decimals.pxi"
include "../languages/python/numbers/dates.pxi"

# Python's compiled modules.
include "../languages/python/modules/re.pxi"
include "../languages/python/modules/json_reader.pxi"
include "../languages/python/modules/json_writer.pxi"
include "../languages/python/modules/csv.pxi"
include "../languages/python/modules/deques.pxi"
include "../languages/python/modules/heapq.pxi"
include "../languages/python/modules/bisect.pxi"
include "../languages/python/modules/functools.pxi"
include "../languages/python/modules/io.pxi"

# Python.
include "../languages/python/syntax_errors.pxi"
include "../languages/python/lexemes.pxi"
include "../languages/python/tokens.pxi"
include "../languages/python/literals.pxi"
include "../languages/python/expressions.pxi"
include "../languages/python/targets.pxi"
include "../languages/python/parameters.pxi"
include "../languages/python/patterns.pxi"
include "../languages/python/statements.pxi"

# Python's lowering.
include "../languages/python/lowering/scopes.pxi"
include "../languages/python/lowering/building.pxi"
include "../languages/python/lowering/names.pxi"
include "../languages/python/lowering/expressions.pxi"
include "../languages/python/lowering/handlers.pxi"
include "../languages/python/lowering/loops.pxi"
include "../languages/python/lowering/definitions.pxi"
include "../languages/python/lowering/patterns.pxi"
include "../languages/python/lowering/statements.pxi"
include "../languages/python/lowering/evaluation.pxi"
include "../languages/python/modules/strobe.pxi"
include "../languages/python/install.pxi"

# Saving and loading.
include "../snapshots/format.pxi"
include "../snapshots/library_names.pxi"
include "../snapshots/numbering.pxi"
include "../snapshots/writer.pxi"
include "../snapshots/hidden_names.pxi"
include "../snapshots/differences.pxi"
include "../snapshots/tables.pxi"
include "../snapshots/supplement.pxi"
include "../snapshots/liveness.pxi"
include "../snapshots/frames.pxi"
include "../snapshots/loader.pxi"
include "../snapshots/validation.pxi"
include "../snapshots/stores.pxi"
include "../snapshots/python.pxi"
include "../snapshots/rehashing.pxi"
include "../snapshots/prolog.pxi"
include "../snapshots/relations.pxi"
include "../snapshots/comparison.pxi"

# What faces Python.
include "limits.pxi"
include "pool.pxi"
include "usage.pxi"
include "turn.pxi"
include "calls.pxi"
include "admission.pxi"
include "deadlocks.pxi"
include "keepers.pxi"
include "handles.pxi"
include "conversion.pxi"
include "date_conversion.pxi"
include "python_conversion.pxi"
include "native.pxi"
include "reports.pxi"
include "environment.pxi"
include "subenvironments.pxi"
include "archives.pxi"
include "chains.pxi"
include "definitions.pxi"
include "hidden.pxi"
include "successors.pxi"
include "rebase.pxi"
include "branches.pxi"
include "allowance.pxi"
include "prolog_library.pxi"
include "python_library.pxi"
include "python_names.pxi"
include "python_syntax.pxi"
include "agents/slots.pxi"
include "agents/content.pxi"
include "agents/message.pxi"
include "agents/changes.pxi"
include "agents/conversations.pxi"
include "agents/message_turn.pxi"
include "agents/audience.pxi"
include "agents/kernel.pxi"
