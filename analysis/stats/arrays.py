"""The types of the arrays that the statistics work on."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]
#: One number, or one for each cell.
Numbers = float | Floats | Ints
