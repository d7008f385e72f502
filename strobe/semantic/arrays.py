"""The types of the arrays that the kernels work on."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
# Codes; scales; slacks.
Sketches: TypeAlias = tuple[NDArray[np.signedinteger[Any]], Floats, Floats]
