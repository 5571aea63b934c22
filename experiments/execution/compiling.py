"""Track the kernels that a sweep has yet to compile, for its order and its progress."""

import functools
from collections.abc import Callable, Iterable

from experiments.execution.jobs import Chores
from experiments.planning.cell import Cell
from experiments.planning.compile_estimates import Need, loops_of, needs_of


class Compiling:
    """The kernels of these cells that are not on disk yet, which are `pending`."""

    def __init__(self, cells: Iterable[Cell]) -> None:
        self._needs: dict[str, set[Need]] = {}
        self._loops: dict[str, dict[Need, Callable[[], object]]] = {}
        for cell in cells:
            self._loops[cell.workload_key] = loops_of(cell)
            self._needs.setdefault(cell.workload_key, set()).update(needs_of(cell))
        self.pending = {
            need for need in set().union(*self._needs.values()) if not need.is_on_disk()
        }
        self._claimed: set[Need] = set()
        #: These compile the loops around the kernels, on one core while another has a kernel.
        self.chores = Chores()

    @property
    def seconds_left(self) -> float:
        return sum(need.seconds for need in self.pending)

    def claim(self, cell: Cell) -> bool:
        """Say whether this cell is the first to need some kernel, and so will compile it."""
        new = (self._needs[cell.workload_key] & self.pending) - self._claimed
        self._claimed |= new
        for need, compile_it in self._loops[cell.workload_key].items() if new else ():
            if need not in self._claimed and not need.is_on_disk():
                self._claimed.add(need)
                self.chores.add(need.name, compile_it, functools.partial(_note_compiled, need))
        return bool(new)

    def note_result(self, cell: Cell) -> None:
        for need in self._needs[cell.workload_key] & self.pending:
            need.note_as_compiled()
            self.pending.remove(need)

    def drop_unclaimed(self) -> None:
        """Forget those of the cells that turned out to have nothing to run."""
        self.pending &= self._claimed


def _note_compiled(need: Need, _: object) -> None:
    need.note_as_compiled()
