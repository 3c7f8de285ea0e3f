"""The rotation that lets the decoder run in int8 with no calibration.

A few of its activations are hundreds of times larger than the rest and would use up a byte's
range. A Hadamard rotation of each block of channels spreads them out, and rotating the weights
the same way leaves the product unchanged (as in QuaRot, Ashkboos et al. 2024).
"""

import math

import numpy as np

from tellwise.arrays import Floats

# Without VNNI, x86 adds two byte products in 16 bits. 2 * 255 * 63 fits, so nothing saturates.
WEIGHT_LIMIT = 63
_BLOCK = 64


def hadamard(width: int) -> Floats:
    """The orthonormal rotation for one block of `width` channels."""
    matrix = np.ones((1, 1), np.float32)
    while len(matrix) < math.gcd(width, _BLOCK):
        matrix = np.block([[matrix, matrix], [matrix, -matrix]]) * np.float32(0.5**0.5)
    return matrix


def rotate(weight: Floats) -> Floats:
    rotation = hadamard(weight.shape[1])
    return (weight.reshape(-1, len(rotation)) @ rotation).reshape(weight.shape)
