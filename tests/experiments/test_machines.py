from types import SimpleNamespace

import pytest

from experiments import machines

GB = 2**30


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Stands in for a host of 64 cores and 512 GB, with these files and variables."""
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=512 * GB))
    monkeypatch.setattr(machines, "_GROUPS", tmp_path)
    monkeypatch.setattr(machines, "_OWN_GROUPS", tmp_path / "own")

    def limits(files, variables):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        monkeypatch.setattr("os.environ", variables)
        found = machines.usable_cores(), machines.usable_memory() / GB
        monkeypatch.undo()
        return found

    return limits


@pytest.mark.parametrize(
    ("files", "variables", "cores_and_gb"),
    [
        ({}, {}, (64, 512)),
        ({"own": "0::/", "cpu.max": "max 100000", "memory.max": "max"}, {}, (64, 512)),
        ({"own": "0::/", "cpu.max": "50000 100000", "memory.max": 2 * GB}, {}, (1, 2)),
        (
            {"own": "0::/job/step", "job/memory.max": 8 * GB, "job/step/memory.max": "max"},
            {"SLURM_CPUS_ON_NODE": "4"},
            (4, 8),
        ),
        (
            {
                "own": "4:memory:/docker/a\n3:cpu,cpuacct:/docker/a",
                "cpu/cpu.cfs_quota_us": 300000,
                "cpu/cpu.cfs_period_us": 100000,
                "memory/memory.limit_in_bytes": 6 * GB,
            },
            {},
            (3, 6),
        ),
        ({}, {"SLURM_CPUS_PER_TASK": "2", "SLURM_MEM_PER_CPU": "1024"}, (2, 2)),
        ({}, {"SLURM_MEM_PER_NODE": "0"}, (64, 512)),
    ],
)
def test_cores_and_memory_are_the_containers_or_the_jobs(host, files, variables, cores_and_gb):
    assert host(files, variables) == cores_and_gb
