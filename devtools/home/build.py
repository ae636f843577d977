"""Builds a home once, by starting Home Assistant on it, and hands out copies."""

import fcntl
import hashlib
import json
import re
import shutil
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from ..accounts import Account, add_user, onboard
from ..api import Api
from ..paths import WORK
from ..process import Process, Release
from .files import write_config
from .filler import plan_home
from .furnish import furnish
from .model import Hub, Recipe, device_id

_CACHE = WORK / "cache"


async def copy_home(recipe: Recipe, release: Release, config_dir: Path) -> tuple[Account, Account]:
    """Put a built home in `config_dir`, and return its owner and its other user."""
    folder = _CACHE / f"{release.version}-{recipe.shape}-{recipe.entities}-{recipe.seed}"
    _CACHE.mkdir(parents=True, exist_ok=True)
    with (_CACHE / f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        accounts_file = folder / f"accounts-{_generator_hash()}.json"
        if not accounts_file.exists():
            shutil.rmtree(folder, ignore_errors=True)
            accounts = await _build(recipe, release, folder / "config")
            accounts_file.write_text(json.dumps([asdict(account) for account in accounts]))
        shutil.copytree(folder / "config", config_dir)
        owner, resident = (Account(**saved) for saved in json.loads(accounts_file.read_text()))
    return owner, resident


def _generator_hash() -> str:
    # A home ages: after a week, for one, its lack of a backup becomes a finding.
    digest = hashlib.sha256(datetime.now(UTC).date().isoformat().encode())
    for path in sorted(Path(__file__).parent.rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


async def _build(recipe: Recipe, release: Release, config_dir: Path) -> tuple[Account, Account]:
    plan = plan_home(recipe)
    write_config(config_dir, recipe, plan, release)
    process = Process(release, config_dir)
    process.spawn()
    try:
        await process.wait_for_answer("/api/onboarding")
        owner = await onboard(process.url, "Alex")
        await process.wait_until_running(owner.token)
        api = Api(process.url, owner.token)
        resident = await add_user(api, "Sam")
        await furnish(api, recipe, plan, resident)
    finally:
        process.stop()
    _fix_device_ids(config_dir / ".storage")
    (config_dir / ".storage" / "trace.saved_traces").unlink(missing_ok=True)
    (config_dir / "custom_components" / Hub.GARDEN / "outage").touch()
    return owner, resident


def _fix_device_ids(storage: Path) -> None:
    """Swap the random device ids for the ones that the YAML refers to."""
    registry = json.loads((storage / "core.device_registry").read_text())["data"]
    fixed = {
        device["id"]: device_id(key)
        for device in (*registry["devices"], *registry["child_devices"])
        for domain, key in device["identifiers"]
        if domain in Hub
    }
    for name in ("core.device_registry", "core.entity_registry"):
        text = (storage / name).read_text()
        (storage / name).write_text(re.sub("[0-9a-f]{32}", lambda m: fixed.get(m[0], m[0]), text))
