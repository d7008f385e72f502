# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
# cython: autotestdict=False
"""Hierarchical planning by forward search, with no grounding. The files are in reading order."""

include "planning/buffers.pxi"
include "operators.pxi"
include "bindings.pxi"
include "facts.pxi"
include "matching.pxi"
include "networks.pxi"
include "relaxed_composition.pxi"
include "open_list.pxi"
include "progression.pxi"
