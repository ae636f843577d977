"""Turns a definition into what the sandbox loads: redacted, and starting from its present state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from homeassistant.const import Platform
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import entity_registry as er
from homeassistant.util import slugify

from ...automation.ids import is_dotted, is_registry_id, is_template
from ...automation.steps import PROSE_KEYS, Section, Step, walk
from ...base.paths import follow
from ...base.tree import Tag, as_list, as_mapping, leaves
from ...config.definition import Definition, DefinitionKind
from ...config.helpers import HELPER_DOMAINS
from ...privacy.mask import MASK, has_mask
from ...privacy.scope import HIDDEN
from ...privacy.view import Home
from ...sandbox.scenario import Item

OUT_OF_SIGHT = "hidden.entity"
"""Stands for any entity or action that the caller may not see."""

WAITS = (cv.SCRIPT_ACTION_DELAY, cv.SCRIPT_ACTION_WAIT_TEMPLATE, cv.SCRIPT_ACTION_WAIT_FOR_TRIGGER)

# The helpers that work out a state from other states and the clock, and keep no memory.
_COMPUTING = ("group", "min_max", "switch_as_x", "template", "threshold", "tod")
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# `initial` is left out where it would take the place of the present state.
_SETTINGS = {
    "counter": ("initial", "minimum", "maximum", "step"),
    "group": ("entities", "all"),
    "input_datetime": ("has_date", "has_time"),
    "input_number": ("min", "max", "step", "mode", "unit_of_measurement"),
    "input_select": ("options",),
    "input_text": ("min", "max", "mode", "pattern"),
    "schedule": _DAYS,
    "timer": ("duration",),
}
_RUNNING = (DefinitionKind.AUTOMATION, DefinitionKind.SCRIPT, DefinitionKind.SCENE)


@dataclass(frozen=True, slots=True)
class Member:
    """A definition as the sandbox runs it."""

    definition: Definition
    item: Item
    doubts: list[str] = field(default_factory=list)
    """What had to be assumed about it."""
    extra_actions: list[str] = field(default_factory=list)
    """The names that its device actions are given."""


def can_run(definition: Definition) -> bool:
    """Say whether the integration behind a definition touches nothing outside."""
    if definition.error or definition.disabled or len(definition.entity_ids) != 1:
        return False
    if definition.kind in _RUNNING or definition.kind is DefinitionKind.TEMPLATE:
        return True
    platform = as_mapping(definition.written).get("platform", definition.domain)
    is_plain = platform == definition.domain and platform in HELPER_DOMAINS
    return definition.kind is DefinitionKind.HELPER and (is_plain or platform in _COMPUTING)


def member_of(home: Home, definition: Definition, shown: Any, *, is_draft: bool) -> Member:
    """Prepare a definition, of which `shown` is the redacted form with any blueprint in place."""
    entity_id, config = str(definition.entity_id), _usable(home, shown)
    entry = home.hass.config_entries.async_get_entry(definition.id or "")
    if entry and not is_draft:
        version = entry.version, entry.minor_version
        return Member(definition, Item(entity_id, entry.domain, entry.entry_id, config, version))
    member = Member(definition, _item(home, definition, config, is_draft=is_draft))
    if any(map(_decides, _masked(config))):
        member.doubts.append(
            f"part of {entity_id} is masked or hidden, and was used as it is shown"
        )
    for step in list(walk(as_mapping(member.item.config))):
        _stand_in_for_device(member, step)
    return member


def _item(home: Home, definition: Definition, config: Any, *, is_draft: bool) -> Item:
    entity_id = str(definition.entity_id)
    domain, _, name = entity_id.partition(".")
    match definition.kind:
        case DefinitionKind.AUTOMATION:
            own_id = str(config.get("id") or entity_id)
            own_id = entity_id if has_mask(own_id) else own_id
            kept = {key: value for key, value in config.items() if key != "initial_state"}
            return Item(entity_id, domain, own_id, kept | {"id": own_id})
        case DefinitionKind.SCRIPT:
            return Item(entity_id, domain, definition.id or name, config)
        case DefinitionKind.SCENE:
            return Item(entity_id, "homeassistant", entity_id, config | {"id": entity_id})
        case DefinitionKind.TEMPLATE:
            own = as_mapping(next(iter(as_list(config.pop(domain, None))), None))
            config.pop("unique_id", None)
            block = {**config, domain: [{**own, "unique_id": entity_id}]}
            return Item(entity_id, "template", entity_id, block)
    if platform := as_mapping(config).get("platform"):
        if platform == "threshold":
            # It takes no unique id, so its entity id can only come from its name.
            own_name = config.get("name") if slugify(str(config.get("name"))) == name else name
            return Item(entity_id, platform, "", config | {"name": own_name})
        return Item(entity_id, platform, entity_id, config | {"unique_id": entity_id})
    settings = config or {} if is_draft else _helper_settings(home, entity_id, config)
    return Item(entity_id, domain, name, settings)


def _helper_settings(home: Home, entity_id: str, config: Any) -> dict[str, Any]:
    domain, state = entity_id.partition(".")[0], home.hass.states.get(entity_id)
    now = home.safe_attributes(entity_id, state.attributes) if state else {}
    written = config if isinstance(config, Mapping) else {"entities": config}
    # Options are set at run time; a timer shows the duration of its current run.
    known = {**written, **now} if domain == "input_select" else {**now, **written}
    settings = {key: known[key] for key in _SETTINGS.get(domain, ()) if known.get(key) is not None}
    if domain == "schedule" or "friendly_name" in now:
        settings["name"] = now.get("friendly_name", entity_id)
    return settings | {"restore": True} if domain == "timer" else settings


def _usable(home: Home, node: Any) -> Any:
    """Copy a tree into plain values that the copy of the home knows."""
    if isinstance(node, Mapping):
        return {_usable(home, key): _usable(home, value) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return [_usable(home, each) for each in node]
    if not isinstance(node, str):
        return node
    if isinstance(node, Tag):
        return MASK
    # The copy knows an entity by its entity id alone.
    if is_registry_id(node) and (entry := er.async_get(home.hass).async_get(node)):
        return entry.entity_id if home.can_see(entry.entity_id) else OUT_OF_SIGHT
    is_hidden_id = (HIDDEN in node and is_dotted(node.replace(HIDDEN, "x"))) or node == HIDDEN
    return OUT_OF_SIGHT if is_hidden_id else str(node)


def _masked(config: Any) -> Iterator[tuple[tuple[Any, ...], str]]:
    for path, value in leaves(config):
        if isinstance(value, str) and (has_mask(value) or HIDDEN in value or value == OUT_OF_SIGHT):
            yield path, value


def _decides(masked: tuple[tuple[Any, ...], str]) -> bool:
    """A mask that is only passed on shows in the call, and changes nothing else."""
    path, value = masked
    is_passed_on = not {"data", "target", "webhook_id", *PROSE_KEYS}.isdisjoint(path)
    return is_template(value) or not is_passed_on


def _stand_in_for_device(member: Member, step: Step) -> None:
    """Only its integration understands a device's own action or condition."""
    is_condition = step.section is Section.CONDITION and step.type == "device"
    is_action = step.section is Section.ACTION and step.type == cv.SCRIPT_ACTION_DEVICE_AUTOMATION
    domain = step.config.get("domain")
    if not (is_condition or is_action) or (domain in Platform and "entity_id" in step.config):
        return
    node = follow(member.item.config, step.path).node
    common = {
        key: node.pop(key) for key in ("alias", "enabled", "continue_on_error") if key in node
    }
    data = {key: value for key, value in node.items() if key not in ("domain", "type", "device_id")}
    node.clear()
    if is_action:
        member.extra_actions.append(name := f"{domain}.device_{step.config.get('type')}")
        node.update(common, action=name, data=data)
    else:
        member.doubts.append(f"a {domain} device condition of {member.item.entity_id} holds")
        node.update(common, condition="template", value_template="{{ true }}")
