"""The array type that the solver and the rubrics share."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
