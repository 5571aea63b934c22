"""An experiment is composed here: from Hydra's defaults, then its file, then the overrides."""

import contextlib
import hashlib
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from omegaconf import OmegaConf

from analysis.runs.format import PLUGINS, STUDY_NAME
from experiments.config import values
from experiments.config.expansion import expand
from experiments.config.files import (
    check_items,
    check_size,
    flattened,
    located,
    origin_of,
    read_yaml,
)
from experiments.config.keys import (
    CONF,
    RUN_KEYS,
    STUDY_KEYS,
    packaged,
    unknown_key,
)
from experiments.config.overrides import (
    apply_overrides,
    check_one_start,
    in_order,
    parse_overrides,
)
from experiments.config.reading import Reading
from experiments.config.serializing import resolved_study
from experiments.config.study_builder import StudyBuilder
from experiments.config.study_kinds import STUDY_KINDS
from experiments.planning.experiment import Experiment, Resources
from experiments.planning.study import Study
from search import InputError
from search.plugins.sources import reload_data
from search.validation import nearest, number, one_of, whole_number

MAX_WORKERS = 100_000
_SHARED_KEYS = ("seed", "guard.nodes")  # set for all studies at the top, or for one inside it


def load_experiment(
    source: str | Path, overrides: Iterable[str] = (), *, trust: bool = True
) -> Experiment:
    """Return the experiment with this name, or in this file.

    Its plug-ins are loaded only on `trust`.
    """
    changes = parse_overrides(overrides := list(overrides))
    top, folder = _top_level(source)
    reload_data()
    builders = _builders(top, folder, trust)
    top |= {key: changes.pop(key) for key in RUN_KEYS if key in changes}
    apply_overrides(builders, changes)
    with located(origin_of(top["scale"])):
        scale = number("scale", values.scalar("scale", top["scale"]), 1e-6, 10**6)
    studies = expand(builders, scale)

    name = values.text("name", top.get("name")) or Path(source).stem
    description = values.text("description", top["description"]) or ""
    plain = {study.name: resolved_study(builders[study.name], study) for study in studies}
    saved, files = _saved_plugins(studies)
    resolved = {"name": name, "description": description, "studies": plain}
    if saved:
        resolved["plugins"] = saved
    # A run whose config cannot be read cannot be reproduced.
    check_items(resolved, "the resolved config")
    config = yaml.safe_dump(
        resolved, sort_keys=False, default_flow_style=None, allow_unicode=True, width=100
    )
    check_size(len(config.encode()), "the resolved config")
    digest = hashlib.sha256(config.encode()).hexdigest()[:8]
    default_out = Path("runs") / (re.sub(r"[^\w-]+", "_", name)[:80] + f"-{digest}")
    out = _path(top["out"]) or default_out
    commands = _claim_commands(source, studies, changes, scale)
    words = (word for word in overrides if not re.match(r"\+*out=", word))
    command = ("plylab", "run", str(source), *words)
    resources = _resources(top)
    return Experiment(name, description, studies, files, config, out, resources, commands, command)


def _claim_commands(
    source: str | Path, studies: Iterable[Study], changes: Mapping[str, Any], scale: float
) -> dict[str, str]:
    """Give each claim of a packaged experiment a command of its own, if no override changed it."""
    is_packaged = isinstance(source, str) and source in packaged("experiment")
    if not is_packaged or any(key != "seed" for key in changes):
        return {}
    words = [f"{key}={typed}" for key, typed in changes.items()]
    if scale != 1:
        words.append(f"scale={scale!r}")
    claims = (claim for study in studies for claim in study.claims or ())
    return {claim: shlex.join(["plylab", "run", claim, *words]) for claim in claims}


def _top_level(source: str | Path) -> tuple[dict[str, Any], Path]:
    """Return the experiment's top-level keys, and the folder that its paths start from."""
    experiments = packaged("experiment")
    if isinstance(source, str) and source in experiments:
        return _composed(source), Path()
    path = Path(source).expanduser()
    if not (path.suffix or path.is_file() or len(path.parts) > 1):
        names = [*experiments, *(file.name for file in Path().glob("*.y*ml"))]
        one_of("experiment", str(source), names, "experiment")

    own = dict(flattened(read_yaml(path), ("guard", "ray")))
    top: dict[str, Any] = _composed("searches") | {"description": "", "studies": {}}
    with located(origin_of(next((key for key in own if key == "defaults"), None))):
        for base in values.axis("defaults", own.pop("defaults", None) or "_self_"):
            if base != "_self_":
                base = one_of("defaults", base, experiments, "experiment")
                top["studies"] |= _composed(base)["studies"]
    for key, typed in own.items():
        with located(origin_of(key)):
            if key.partition(".")[0] in (*STUDY_KEYS, "kind") and key not in _SHARED_KEYS:
                raise InputError(f"{key} belongs in a study, under `studies:` and its name")
            if key not in (*RUN_KEYS, *_SHARED_KEYS, "studies", "plugins"):
                raise unknown_key(key, also=(*RUN_KEYS, "studies", "defaults"))
            if key == "studies":
                if not isinstance(typed, dict):
                    raise InputError("studies must give each study a name, as in `my_study:`")
                typed = top["studies"] | typed
            top.pop(key, None)  # the file's own key knows its line
            top[key] = typed
    if not top["studies"]:
        raise InputError(
            "there are no studies; add `studies:` and one under it", origin=f"{path}:1: "
        )
    return top, path.parent


def _composed(name: str) -> dict[str, Any]:
    with _own_hydra():
        config: Any = OmegaConf.to_container(compose("config", [f"experiment={name}"]))
    return dict(flattened(config, ("guard", "ray")))


@contextlib.contextmanager
def _own_hydra() -> Iterator[None]:
    """Point Hydra at plylab's configs, even inside a program that has a Hydra of its own."""
    callers, GlobalHydra.instance().hydra = GlobalHydra.instance().hydra, None
    try:
        with initialize_config_dir(str(CONF), version_base="1.3"):
            yield
    finally:
        GlobalHydra.instance().hydra = callers


def _builders(top: Mapping[str, Any], folder: Path, trust: bool) -> dict[str, StudyBuilder]:
    shared = [(key, typed) for key, typed in top.items() if key in _SHARED_KEYS]
    plugins = top.get("plugins") or {}
    if not (isinstance(plugins, dict) and all(isinstance(copy, str) for copy in plugins.values())):
        raise InputError("plugins maps each file's name to its copy; plylab writes it, so drop it")
    saved = {name: folder / path for name, path in plugins.items()}
    builders: dict[str, StudyBuilder] = {}
    for name, settings in top["studies"].items():
        with located(origin_of(name)):
            if not STUDY_NAME.fullmatch(name) or name.lower() in map(str.lower, builders):
                raise InputError(
                    f"study name {name!r} must be unique and made of letters, digits, _ and -"
                )
            if not isinstance(settings, dict) or "kind" not in settings:
                typo = nearest("kind", settings) if isinstance(settings, dict) and settings else ""
                hint = f" (in place of {typo}?)" if typo and typo not in STUDY_KEYS else ""
                raise InputError(
                    f"study {name} needs `kind: search`, `match` or `tournament`{hint}"
                )
            check_one_start(settings)
            with located(origin_of(settings["kind"])):
                kind = one_of("kind", settings["kind"], STUDY_KINDS, "kind")
                builder = StudyBuilder(str(kind), Reading(saved, trust))
            builder.reading.study_origin = origin_of(name)
            builder.description = values.text("description", settings.get("description")) or ""
            for key, typed in [*shared, *in_order(flattened(settings, ("guard",)))]:
                if key in RUN_KEYS[2:] or key == "ray":
                    raise InputError(f"{key} belongs at the top of the file", origin=origin_of(key))
                if key not in ("kind", "description"):
                    builder.assign(key, typed, folder)
            builders[str(name)] = builder
    return builders


def _saved_plugins(studies: Iterable[Study]) -> tuple[dict[str, str], dict[str, str]]:
    """Return where the run folder keeps each plug-in, and all the files to put there.

    The path has a hash of the text, so an edit to a plug-in is a change of config.
    """
    saved: dict[str, str] = {}
    files: dict[str, str] = {}
    for plugin in dict.fromkeys(
        plugin for study in studies for c in study.cells for plugin in c.plugins
    ):
        home = f"{PLUGINS}/{plugin.digest}"
        if saved.setdefault(plugin.file, path := f"{home}/{plugin.sources[0][0]}") != path:
            raise InputError(f"{plugin.file} names two different files; give one by a longer path")
        files |= {f"{home}/{name}": text for name, text in plugin.sources}
    return saved, files


def _path(typed: Any) -> Path | None:
    """Read as it stands, since Hydra's grammar has no place for accents or `=`."""
    if (text := values.text("out", typed)) is None:
        return None
    if len(text) > 1 and text[0] == text[-1] in "'\"":
        text = text[1:-1]
    if not text.strip():
        raise InputError("out is empty; name a folder, as in out=runs/first")
    return Path(text).expanduser()


def _resources(top: Mapping[str, Any]) -> Resources:
    def read(key: str, check: Any, low: float, high: float) -> Any:
        with located(origin_of(top[key])):
            value = values.scalar(key, top[key])
            return None if value is None and key == "ray.workers" else check(key, value, low, high)

    workers = read("ray.workers", whole_number, 0, MAX_WORKERS)
    address = values.text("ray.address", top["ray.address"])
    if address is not None and (workers == 0 or not address):
        raise InputError("ray.address needs a value, and ray.workers above 0; drop one of them")
    return Resources(workers, address, read("guard.hang_seconds", number, 1, 10**7))
