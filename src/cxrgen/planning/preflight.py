"""What a run needs before any job starts. Only the cohorts and sources in it are checked."""

import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

from pydantic import BaseModel, HttpUrl
from urllib3.util import parse_url

from cxrgen.errors import CxrgenError
from cxrgen.methods.prompted.served_settings import ServedSettings
from cxrgen.models.settings import BackboneSettings
from cxrgen.planning.added import check_added
from cxrgen.planning.config.load import user_paths
from cxrgen.planning.config.tree import NAME_PATTERN, require_known
from cxrgen.planning.paths import SOURCE, fill
from cxrgen.planning.plan import Archive, Plan, backbones_of
from cxrgen.planning.pretrained import check_backbone, check_repository
from cxrgen.planning.sources import check_source
from cxrgen.planning.supply import Job, Supply, language_model_folder, weights_file
from cxrgen.runtime.extras import require_extra


def fetch_target(plan: Plan) -> list[Path]:
    files = []
    for cohort in plan.config.run:
        backbones, language_models = networks_of(plan, [cohort])
        settings = plan.config.cohorts[cohort]
        for source in (settings.source, *settings.also_train_on):
            files += _of_source(plan, source)
        files += [weights_file(backbone) for backbone in backbones if backbone.pretrained]
        files += map(language_model_folder, language_models)
    return list(dict.fromkeys(files))


def asks_mti(plan: Plan) -> bool:
    return any(source.mesh.method == "mti" for source in plan.config.sources.values())


def _of_source(plan: Plan, name: str) -> list[Path]:
    source = plan.config.sources[name]
    job = SimpleNamespace(source=name)
    files = [
        plan.archive(job, part)
        for part in get_args(Archive)
        if isinstance(getattr(source, part, None), HttpUrl)
    ]
    if source.mesh.method == "mti":
        files.append(fill(SOURCE / "mesh.parquet", source=name))
    return files


def networks_of(plan: Plan, cohorts: Iterable[str]) -> tuple[list[BackboneSettings], list[str]]:
    """The backbones and the language models that these cohorts' systems start from."""
    needs = [
        system.needs
        for lineup in (plan.lineups[cohort] for cohort in cohorts)
        for group in ("", *lineup.cohort.extras)
        for name in lineup.systems(group)
        for system in lineup.configured[name].chain
    ]
    backbones = dict.fromkeys(backbone for need in needs for backbone in backbones_of(need))
    language_models = dict.fromkeys(need.language_model for need in needs if need.language_model)
    return list(backbones), list(language_models)


NO_JAVA_WARNING = (
    "Warning: Java was not found, so METEOR will be shown as missing and `coco` tokens are "
    "approximated. Install Java (envs/cxrgen.yaml has it) and run again to redo the scores."
)
_OWNED_PATH = re.compile(rf"results/(cohorts|sources)/({NAME_PATTERN})")


def check_run(supply: Supply, targets: Iterable[str]) -> None:
    """A file target needs the cohort or source that it lies in; any other needs those in `run`."""
    config = supply.plan.config
    needed: dict[str, list[str]] = {"cohorts": [], "sources": []}
    for target in list(targets) or ["all"]:
        if match := _OWNED_PATH.search(target):
            needed[match[1]].append(match[2])
        else:
            needed["cohorts"] += config.run
    try:
        require_known("The target's cohort", needed["cohorts"], list(config.cohorts))
        require_known("The target's source", needed["sources"], list(config.sources))
        for name in needed["cohorts"]:
            source = config.cohorts[name].source
            require_known(f"cohorts.{name}.source", [source], list(config.sources))
            added = config.cohorts[name].also_train_on
            require_known(f"cohorts.{name}.also_train_on", added, list(config.sources))
            needed["sources"] += [source, *added]
    except ValueError as error:
        raise CxrgenError(str(error)) from error

    sections: dict[str, BaseModel] = {
        f"{kind}.{name}.": getattr(config, kind)[name] for kind in needed for name in needed[kind]
    }
    paths = [found for prefix, section in sections.items() for found in user_paths(section, prefix)]
    for lineup in (supply.plan.lineups[name] for name in needed["cohorts"]):
        shared = {path for _, path in user_paths(lineup.cohort)}
        for name in lineup.listed:
            for system in lineup.configured[name].chain:
                for extra in system.needs.extras:
                    require_extra(extra, f"The system {name}")
                found = user_paths(system.settings, f"systems.{name}.")
                paths += [(setting, path) for setting, path in found if path not in shared]
    missing = [
        f"{setting}: {path.absolute()} does not exist"
        for setting, path in dict.fromkeys(paths)
        if not path.exists() and not supply.is_made(path)
    ]
    if missing:
        raise CxrgenError("\n".join(missing))
    for name in needed["sources"]:
        check_source(name, config.sources[name])
    for name in needed["cohorts"]:
        check_added(config, name)
    methods = [config.sources[name].observations.method for name in needed["sources"]]
    methods += [config.cohorts[name].scoring.labeler.method for name in needed["cohorts"]]
    if "chexbert" in methods:
        require_extra("transformers", "The labeler chexbert")
    _check_networks(supply.plan, needed["cohorts"])


def check_servers(plan: Plan, submitted: Iterable[Job]) -> None:
    """On a cluster's node, a loopback address is that node, where the user has no server."""
    for job in submitted:
        system = plan.system(job.wildcards) if str(job.rule) == "generate_reports" else None
        if system and isinstance(system.settings, ServedSettings):
            host = parse_url(system.settings.endpoint).host or ""
            if _means_this_machine(host):
                raise CxrgenError(
                    f"systems.{job.wildcards.system}.url: its job runs on another node, where "
                    f"{host} is that node and not this machine. Give the server's host name, with "
                    "allow_remote: true. Or first make its reports without the cluster, by naming "
                    f"{job.output[0]} as the target."
                )


def _means_this_machine(host: str) -> bool:
    """Judge by the spelling alone, so that no name is looked up."""
    with suppress(OSError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # Short forms, such as 127.1.
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return bool(re.fullmatch(r"(.+\.|ip6-)?localhost(\.localdomain)?\.?", host))
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _check_networks(plan: Plan, cohorts: Iterable[str]) -> None:
    backbones, language_models = networks_of(plan, cohorts)
    for backbone in backbones:
        check_backbone(backbone, weights_file(backbone).exists())
    for name in language_models:
        require_extra("transformers", f"The language model '{name}'")
        if not language_model_folder(name).exists():
            check_repository("language model", name)
