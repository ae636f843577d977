"""Finds what a scenario can reach, so that a large home costs no more than a small one."""

import asyncio
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

from homeassistant.const import STATE_OFF
from homeassistant.helpers import config_validation as cv

from ...automation.ids import is_template
from ...automation.jinja import TemplateFacts, facts_of
from ...automation.steps import Section, top_steps, walk
from ...base.errors import BadArgumentError
from ...base.pacing import paced
from ...base.tree import as_list, as_mapping, leaves, plain
from ...config.definition import Definition, DefinitionKind
from ...config.lookup import is_visible, visible
from ...config.redacted import shown_config
from ...sandbox.scenario import FIRE_ACTION, SET_ACTION, Item
from ..references.extract import Shape, references_in
from ..references.index import ReferenceIndex, Use
from ..references.model import Certainty, Kind, Reference, Role
from ..references.of_definitions import references_of
from .members import Member, can_run, member_of

MOST_MEMBERS = 400
SUN = "sun.sun"
CLOCK = "the clock"
HELD = "a state that holds"

_CLOCK_TRIGGERS = ("time", "time_pattern", "sun")
_SELF_MOVING = ("schedule.", "timer.")
_DERIVED = (DefinitionKind.TEMPLATE, DefinitionKind.HELPER)
_LISTENING = (DefinitionKind.AUTOMATION, DefinitionKind.TEMPLATE)
_HEARD: WeakKeyDictionary[Definition, frozenset[str]] = WeakKeyDictionary()


class Cast:
    """The definitions that take part. It grows by what its members name, and by what a run does."""

    def __init__(self, index: ReferenceIndex, drafts: Iterable[Definition]) -> None:
        self._index, self._home = index, index.home
        self._rewritten: dict[str, Definition] = {}
        self.drafts = {each.item: each for each in drafts}
        self.members: dict[str, Member] = {}
        self.references: dict[str, list[Reference]] = {}
        self.pinned: set[str] = set()
        """The computed entities whose state is given, and so is not to be computed."""
        self.left_out: dict[str, set[str]] = {}
        """The computed entities that cannot run in the sandbox, with what they would follow."""
        self.follows_changes = True
        """False keeps to what the members call, without the automations that those set off."""
        self.is_past = False
        """Then an automation that is off now may have been on."""
        self._has_sun = False
        self._changed: set[str] = set()
        self._users: dict[str, tuple[str, ...]] = {}
        self._heard: set[str] = set()
        self._news: set[str] = set()
        self._waiting: deque[Definition] = deque(self.drafts.values())

    @property
    def items(self) -> list[Item]:
        """What to load, in the home's own order: that decides who is first on a shared trigger."""
        places = {each.item: place for place, each in enumerate(self._index.configuration)}
        ordered = sorted(self.members, key=lambda item: places.get(item, len(places)))
        sun = [Item(SUN, "sun", SUN, {})] if self._has_sun and SUN not in self.pinned else []
        return [*sun, *(self.members[item].item for item in ordered)]

    @property
    def named(self) -> set[str]:
        """The entities that the members name, and their own."""
        references = (one for each in self.references.values() for one in each)
        return {*self.members, *filter(None, map(self._entity_of, references))}

    @property
    def domains(self) -> set[str]:
        """Those whose states the members' templates go through. `*` is all."""
        return {name for item in self.members for name in self.domains_of(item)}

    def domains_of(self, item: str) -> set[str]:
        """Name those of one member."""
        facts = _facts_in(self.members[item].item.config)
        return {name for each in facts for name in each.domains}

    def users_of(self, entity_ids: Iterable[str]) -> set[str]:
        """Name the definitions that use any of these changed entities, members or not."""
        return {item for entity_id in entity_ids for item in self._users.get(entity_id, ())}

    async def async_hearing(self, news: set[str]) -> list[Definition]:
        """Return the home's definitions that these events or kinds of trigger can start."""
        candidates = visible(self._home, self._index.configuration, *_LISTENING)
        hearing = await asyncio.to_thread(lambda: [e for e in candidates if news & _heard_by(e)])
        return [each for each in hearing if not self._is_off(each)]

    def triggered_by(self, entity_id: str) -> list[Definition]:
        """Return the home's automations that are on, and have a trigger on an entity."""
        uses = filter(self._listens, self._index.entity_uses(entity_id))
        return [use.definition for use in uses if use.definition.kind is DefinitionKind.AUTOMATION]

    def is_listened_to(self, entity_id: str) -> bool:
        """Say whether any trigger in the home names an entity."""
        return any(use.reference.role is Role.TRIGGER for use in self._index.entity_uses(entity_id))

    def add(self, entity_id: str) -> None:
        """Have an entity's own definition take part, if it has one."""
        if definition := self._definition(entity_id):
            self._waiting.append(definition)

    def rewrite(self, definition: Definition) -> None:
        """Have another version of one of the home's own definitions take part."""
        self._rewritten[definition.item] = definition
        self._waiting.append(definition)

    def give(self, entity_id: str) -> None:
        """Note a given state, which sets nothing off but changes what is computed from it."""
        definition = self._definition(entity_id)
        if entity_id == SUN or (definition and _is_computed(definition)):
            self.pinned.add(entity_id)
        elif entity_id.startswith(("automation.", "timer.")):
            self.add(entity_id)

    async def async_grow(self, changed: Iterable[str] = (), heard: Iterable[str] = ()) -> bool:
        """Take in all that these changes and events can set off. Say whether there was any."""
        before = len(self.members)
        async for entity_id in paced(changed):
            self._change(entity_id)
        self._news |= {*heard}
        while (news := self._news - self._heard) or self._waiting:
            self._heard |= news
            await self._async_hear(news)
            async for definition in paced(_drained(self._waiting)):
                self._admit(definition)
        return len(self.members) > before

    def _definition(self, entity_id: str) -> Definition | None:
        found = self.drafts.get(entity_id) or self._index.configuration.get(entity_id)
        is_seen = found and (entity_id in self.drafts or is_visible(self._home, found))
        return found if is_seen else None

    def _admit(self, definition: Definition) -> None:
        item = definition.item
        definition = self.drafts.get(item) or self._rewritten.get(item, definition)
        if item in self.members or item in self.pinned or not can_run(definition):
            return
        if len(self.members) == MOST_MEMBERS:
            raise BadArgumentError(
                f"This reaches more than {MOST_MEMBERS} automations, scripts and helpers. "
                "Send fewer steps, or no duration."
            )
        is_draft = item in self.drafts
        shown = (
            self._shown(definition)
            if is_draft
            else shown_config(self._home, definition, expand=True)
        )
        self.members[item] = member_of(self._home, definition, shown, is_draft=is_draft)
        self.references[item] = references = [
            one for one in self._references(definition, is_draft) if not one.switched_off
        ]
        for reference in references:
            self._follow(reference)
        self._news |= {*self._fired_by(self.members[item].item.config)}

    def _shown(self, draft: Definition) -> Any:
        if draft.expanded is None:
            return plain(draft.written)
        # A blueprint's body is the home's text, but masking the caller's would confirm a guess.
        sent = "\n".join(str(word) for _, word in leaves(draft.written))
        return self._home.redact.sparing(sent).data(draft.expanded)

    def _references(self, definition: Definition, is_draft: bool) -> list[Reference]:
        if not is_draft and definition.item not in self._rewritten:
            return self._index.references(definition)
        path = f"blueprint:{definition.kind}/{definition.blueprint}"
        if definition.item in self._rewritten:
            # Its inputs also name what only its triggers read.
            return references_in(definition.expanded or definition.written, Shape.AUTOMATION)
        return references_of(definition, self._index.configuration.get(path))

    def _entity_of(self, reference: Reference) -> str | None:
        registries, target = self._index.registries, reference.target
        if reference.kind is Kind.ACTION and target.startswith("script."):
            return target if target in self.drafts else registries.script_entity(target)
        if reference.kind is not Kind.ENTITY or not target:
            return None
        return target if target in self.drafts else registries.entity_id(target)

    def _follow(self, reference: Reference) -> None:
        if (entity_id := self._entity_of(reference)) is None:
            return
        self._has_sun |= entity_id == SUN and self.follows_changes
        if reference.role is Role.ACTION:
            self._change(entity_id)
            return
        definition = self._definition(entity_id) if self.follows_changes else None
        if definition and (_is_computed(definition) or entity_id.startswith(_SELF_MOVING)):
            self._waiting.append(definition)

    def _change(self, entity_id: str) -> None:
        if entity_id.startswith("script."):
            entity_id = self._index.registries.script_entity(entity_id) or entity_id
        if entity_id in self._changed:
            return
        if not self._changed and self.follows_changes:
            # Nothing tells which entities their triggers go through.
            unchecked = (use for part in self._index.parts for use in part.unchecked)
            self._waiting += (use.definition for use in unchecked if self._listens(use))
        self._changed.add(entity_id)
        self._news |= {"states.*", f"states.{entity_id.partition('.')[0]}"}
        own = self._definition(entity_id)
        if own and (self.follows_changes or not _is_computed(own)):
            self._waiting.append(own)
        if not self.follows_changes or self._home.scope.hides(entity_id):
            return
        uses = self._index.entity_uses(entity_id)
        self._users[entity_id] = tuple(use.definition.item for use in uses)
        for use in filter(self._listens, uses):
            self._waiting.append(definition := use.definition)
            if definition.kind in _DERIVED and not (definition.error or definition.disabled):
                self._pass_on(definition, entity_id)

    def _pass_on(self, definition: Definition, source: str) -> None:
        if can_run(definition):
            self._change(definition.item)
        else:
            for entity_id in filter(self._home.can_see, definition.entity_ids):
                self.left_out.setdefault(entity_id, set()).add(source)

    def _listens(self, use: Use) -> bool:
        definition, reference = use.definition, use.reference
        if not is_visible(self._home, definition) or self._is_off(definition):
            return False
        if definition.kind is DefinitionKind.AUTOMATION:
            return reference.role is Role.TRIGGER or "trigger_variables" in reference.path
        # Those that go through all entities would take part in every scenario.
        is_known = reference.certainty is not Certainty.DYNAMIC or self.is_listened_to(
            definition.item
        )
        return definition.kind in _DERIVED and reference.role is not Role.ACTION and is_known

    def _is_off(self, definition: Definition) -> bool:
        is_automation = definition.kind is DefinitionKind.AUTOMATION and not self.is_past
        return is_automation and self._home.hass.states.is_state(definition.item, STATE_OFF)

    async def _async_hear(self, news: set[str]) -> None:
        if not news or not self.follows_changes:
            return
        self._waiting += await self.async_hearing(news)
        if CLOCK in news:
            states = self._home.hass.states
            self._has_sun = self._has_sun or states.get(SUN) is not None
            for state in (*states.async_all("schedule"), *states.async_all("timer")):
                if state.state != "idle":
                    self.add(state.entity_id)

    def _fired_by(self, config: Any) -> Iterator[str]:
        """Note the states that steps set, and yield the events and triggers that they fire."""
        for step in walk(as_mapping(config)):
            data = as_mapping(step.config.get("data"))
            if step.action == SET_ACTION:
                for entity_id in as_mapping(data.get("states")):
                    self._change(entity_id)
            elif step.action == FIRE_ACTION:
                yield str(data.get("kind"))
            elif step.section is Section.ACTION and step.type == cv.SCRIPT_ACTION_FIRE_EVENT:
                yield str(step.config["event"])


def _drained[T](queue: deque[T]) -> Iterator[T]:
    while queue:
        yield queue.popleft()


def _is_computed(definition: Definition) -> bool:
    is_plain = definition.domain != "group" and definition.item.startswith(f"{definition.domain}.")
    is_platform = "platform" in as_mapping(definition.written)
    return definition.kind is DefinitionKind.TEMPLATE or (
        definition.kind is DefinitionKind.HELPER and (is_platform or not is_plain)
    )


def _facts_in(tree: Any) -> list[TemplateFacts]:
    return [facts_of(text) for _, text in leaves(tree) if is_template(text)]


def _heard_by(definition: Definition) -> frozenset[str]:
    """Name the types of event and the kinds of trigger that can start a definition."""
    if definition not in _HEARD:
        heard: set[str] = set()
        config = as_mapping(definition.config)
        triggers = top_steps(config, Section.TRIGGER)
        for step in triggers:
            if "for" in step.options:
                heard.add(HELD)
            # One that names its entity is found through that.
            if "entity_id" not in as_mapping(step.options.get("event_data")):
                heard |= {step.type, *map(str, as_list(step.options.get("event_type")))}
        watched = [step.config for step in triggers] or config
        facts = _facts_in(watched)
        # A sensor that goes through all entities would take part in every scenario.
        heard |= {
            f"states.{name}" for each in facts for name in each.domains if triggers or name != "*"
        }
        reads_clock = any({"now", "utcnow", "today_at"} & each.called for each in facts)
        if reads_clock or any(kind.partition(".")[0] in _CLOCK_TRIGGERS for kind in heard):
            heard.add(CLOCK)
        _HEARD[definition] = frozenset(heard | ({"tag_scanned"} if "tag" in heard else set()))
    return _HEARD[definition]
