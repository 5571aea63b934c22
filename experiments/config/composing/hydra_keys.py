"""Obey Hydra's own keys, under `hydra`, or else tell the user what to do."""

from experiments.config.composing.yaml_trees import ConfigTree, ConfigValue
from experiments.formats.text_files import Text, origin_of
from search import InputError

_PARAMS = "hydra.sweeper.params."
_INSTEAD = {
    "hydra/launcher": (
        "plylab runs its trials on Ray, in batches: set ray.workers, or ray.address for a cluster. "
        "docs/slurm.md has the scripts for SLURM"
    ),
    "hydra/sweeper": "any key with several values is an axis, and sample=N draws N of the cells",
    "hydra.searchpath": "name each folder with --config-dir",
}
_FOLDER_KEYS = ("hydra.run.dir", "hydra.sweep.dir")


def is_hydra_key(key: str) -> bool:
    return key == "hydra" or key.startswith(("hydra.", "hydra/"))


def check_hydra_group(key: str, option: ConfigValue) -> None:
    """Refuse a launcher or the like, which would do something. Logging and help do nothing here."""
    if key in _INSTEAD and option not in (None, "basic"):
        raise InputError(f"{key} is not used here: {_INSTEAD[key]}", origin=origin_of(key))


def sweeper_params(keys: ConfigTree) -> ConfigTree:
    """Return the overrides among these dotted keys of Hydra's."""
    return {
        Text.in_place_of(key, key.removeprefix(_PARAMS).lstrip("+")): typed
        for key, typed in keys.items()
        if key.startswith(_PARAMS)
    }


def remarks_on(keys: ConfigTree) -> list[str]:
    """Check these dotted keys of Hydra's, and say which of them the user may expect too much of."""
    for key, typed in keys.items():
        check_hydra_group(key, typed)
    return [
        f"note: {origin_of(key)}{key} has no effect; the run folder is set by out"
        for key in keys
        if key in _FOLDER_KEYS
    ]
