"""Count and check a cluster's nodes, at the start and as more of them join."""

from types import ModuleType
from typing import TypedDict

from analysis.runs.manifest import MachineEntry
from experiments.execution.ray_setup import RayError
from experiments.machines import installation, mismatch
from experiments.planning.experiment import Experiment
from experiments.planning.preflight import check_room
from experiments.progress import note
from search import InputError

_PROBE_SECONDS = 300


class _RayNode(TypedDict):
    NodeID: str
    NodeManagerHostname: str
    Resources: dict[str, float]


class Cluster:
    """The user's Ray cluster. `machines` lists the nodes that have passed their check."""

    def __init__(self, ray: ModuleType, experiment: Experiment) -> None:
        self._ray, self._experiment, self._address = ray, experiment, experiment.resources.address
        self._needs = experiment.needs
        self._checked: set[str] = set()
        self.machines: list[MachineEntry] = []
        self.cores: int | None = None

    def take_census(self) -> int:
        """Count the cores, and refuse any new node that lacks anything, or has another version."""
        nodes = [
            node for node in self._ray.nodes() if node["Alive"] and node["Resources"].get("CPU")
        ]
        cores = int(sum(node["Resources"]["CPU"] for node in nodes))
        if not cores and self.cores != 0:
            note(
                f"note: the cluster at {self._address} has no cores yet; waiting for a node to join"
            )
        self.cores = cores
        new = [node for node in nodes if node["NodeID"] not in self._checked]
        for node, probe in zip(new, [self._probe(node) for node in new], strict=True):
            self._check(node, probe)
        return cores

    def _probe(self, node: _RayNode) -> object:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        libraries, engines = self._needs

        def probe() -> object:  # nested, so that it travels by value
            try:
                from experiments.execution.import_guard import keep_own_packages_first

                keep_own_packages_first()
                from experiments import machines

                installed = machines.installation(machines.Needs(libraries, engines))
                return installed, machines.this_machine(), machines.usable_memory()
            except Exception as error:
                return str(error)

        pin = NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
        return self._ray.remote(num_cpus=0, scheduling_strategy=pin)(probe).remote()

    def _check(self, node: _RayNode, probe: object) -> None:
        try:
            found = self._ray.get(probe, timeout=_PROBE_SECONDS)
        except self._ray.exceptions.GetTimeoutError as error:
            raise RayError(f"a node of the cluster at {self._address} does not answer") from error
        except self._ray.exceptions.RayError:
            return  # it may have left; if not, the next census asks again
        where = f"ray.address={self._address}: on node {node['NodeManagerHostname']}"
        if isinstance(found, str):
            raise InputError(f"{where}, {found}; install the same on every node")
        theirs, machine, memory = found
        if difference := mismatch(installation(self._needs), theirs):
            raise InputError(f"{where}, {difference}; install the same on every node")
        cores = int(node["Resources"]["CPU"])
        check_room(
            self._experiment,
            min(cores, self._experiment.resources.workers or cores),
            memory,
            f"node {machine['host']}",
        )
        self._checked.add(node["NodeID"])
        self.machines.append(machine | {"installed": theirs})
