"""Count and check a cluster's nodes, at the start and as more of them join."""

from typing import Any

from experiments.execution.ray_setup import RayError
from experiments.machines import installation
from experiments.progress import note
from search import InputError

_PROBE_SECONDS = 300


class Cluster:
    def __init__(self, ray: Any, address: str, with_openspiel: bool) -> None:
        self._ray, self._address, self._with_openspiel = ray, address, with_openspiel
        self._checked: set[str] = set()
        self.machines: list[dict[str, Any]] = []
        self.cores: int | None = None

    def take_census(self) -> int:
        """Count the cores, and refuse any new node on which plylab is missing or differs."""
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

    def _probe(self, node: dict[str, Any]) -> Any:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        def probe(with_openspiel: bool) -> tuple[str, Any]:  # nested, so that it travels by value
            try:
                from experiments.execution.import_guard import keep_own_packages_first

                keep_own_packages_first()
                from experiments import machines

                return machines.installation(with_openspiel), machines.this_machine()
            except Exception as error:
                return f"no usable plylab ({error})", None

        pin = NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
        return self._ray.remote(num_cpus=0, scheduling_strategy=pin)(probe).remote(
            self._with_openspiel
        )

    def _check(self, node: dict[str, Any], probe: Any) -> None:
        try:
            theirs, machine = self._ray.get(probe, timeout=_PROBE_SECONDS)
        except self._ray.exceptions.GetTimeoutError as error:
            raise RayError(f"a node of the cluster at {self._address} does not answer") from error
        except (
            self._ray.exceptions.RayError
        ):  # it may have left; if not, the next census asks again
            return
        if theirs != (ours := installation(self._with_openspiel)):
            raise InputError(
                f"ray.address={self._address}: node {node['NodeManagerHostname']} has {theirs}, "
                f"and this plylab has {ours}; install the same on every node"
            )
        self._checked.add(node["NodeID"])
        self.machines.append(machine)
