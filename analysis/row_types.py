"""The types of what a run folder holds."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

#: One entry of a row, such as a count, or the value of a config key.
Scalar: TypeAlias = bool | int | float | str | None
#: One row of a frame or a table, by column.
Row: TypeAlias = Mapping[str, Scalar]
#: The same, where it may be changed.
Record: TypeAlias = dict[str, Scalar]
#: What a manifest or a config may hold.
Json: TypeAlias = Scalar | Sequence["Json"] | Mapping[str, "Json"]
