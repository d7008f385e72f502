# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
# cython: autotestdict=False
"""Grounding and forward search. The files below are one module, in reading order."""

include "planning/buffers.pxi"
include "planning/collections.pxi"
include "planning/grounding/operators.pxi"
include "planning/grounding/grounder.pxi"
include "planning/classical/relaxation.pxi"
include "planning/classical/landmarks.pxi"
include "planning/classical/novelty.pxi"
include "planning/classical/h2_mutexes.pxi"
include "planning/classical/greedy_search.pxi"
include "planning/classical/plan_improvement.pxi"
include "planning/classical/anytime_astar.pxi"
include "planning/classical/state_space.pxi"
include "planning/classical/plan_regression.pxi"
