"""Tells apart models that have one name, by the vector that each gives for a fixed text."""

import math
from functools import lru_cache
from struct import Struct

import numpy as np

from strobe.semantic.arrays import Floats

# Saved fingerprints depend on this text, and on how its vector is folded.
PROBE = "Strobe embeds this sentence to recognise the model. If yours cannot embed it, give the Embedder a name."
PARTS = 16
LAYOUT = Struct(f"<{PARTS}e")
# The distance of two unit vectors whose cosine is 0.995. Rounding, which depends on the hardware, moves one far less.
TOLERANCE = 0.1


def fingerprint_of(vector: Floats) -> str:
    """Folds the probe's unit vector into a few sums, which keeps distances roughly, and returns them in hex."""
    length = math.hypot(*vector)
    sums = np.bincount(np.arange(len(vector)) % PARTS, vector, PARTS)
    return LAYOUT.pack(*(sums / length if 0 < length < math.inf else [0] * PARTS)).hex()


@lru_cache(maxsize=256)
def agree(first: str, second: str) -> bool:
    """Says whether two fingerprints may be of one model. An empty one stands for none, and agrees with all."""
    if not first or not second:
        return True
    return math.dist(LAYOUT.unpack(bytes.fromhex(first)), LAYOUT.unpack(bytes.fromhex(second))) <= TOLERANCE
