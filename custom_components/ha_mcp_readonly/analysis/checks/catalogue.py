"""Every check, in the order that breaks ties between findings."""

from collections.abc import Collection

from ...answers.errors import BadArgumentError
from .backups import backups
from .broken_references import broken_references
from .busy_automations import busy_automations
from .check import Check
from .conflicts import conflicts
from .connection_errors import connection_errors
from .dashboards import dashboards
from .dead_branches import dead_branches
from .duplicates import duplicates
from .energy import energy
from .failed_integrations import failed_integrations
from .failing_automations import failing_automations
from .flapping import flapping
from .impossible_states import impossible_states
from .large_attributes import large_attributes
from .log_errors import log_errors
from .low_batteries import low_batteries
from .near_thresholds import near_thresholds
from .never_fired import never_fired
from .noisy_entities import noisy_entities
from .orphaned_entities import orphaned_entities
from .repairs import repairs
from .slow_integrations import slow_integrations
from .slow_startup import slow_startup
from .stale_sensors import stale_sensors
from .statistics import statistics
from .stuck_helpers import stuck_helpers
from .supervisor import supervisor
from .system import system
from .unassigned import unassigned
from .unavailable_devices import unavailable_devices
from .uncategorised import uncategorised
from .unused import unused
from .unused_entities import unused_entities
from .updates import updates
from .upgrade import upgrade
from .voice import voice
from .voice_exposure import voice_exposure
from .weak_signal import weak_signal

CHECKS: tuple[Check, ...] = (
    system,
    supervisor,
    failed_integrations,
    unavailable_devices,
    failing_automations,
    broken_references,
    conflicts,
    dead_branches,
    impossible_states,
    duplicates,
    low_batteries,
    weak_signal,
    orphaned_entities,
    repairs,
    backups,
    voice,
    dashboards,
    log_errors,
    slow_startup,
    updates,
    stale_sensors,
    flapping,
    stuck_helpers,
    connection_errors,
    energy,
    statistics,
    upgrade,
    voice_exposure,
    slow_integrations,
    noisy_entities,
    large_attributes,
    busy_automations,
    near_thresholds,
    never_fired,
    unused,
    unused_entities,
    uncategorised,
    unassigned,
)
ALL = "all"
CHECK_NAMES = tuple(each.name for each in CHECKS)
TOPICS = tuple(sorted({topic for each in CHECKS for topic in each.topics} - {*CHECK_NAMES}))


def named_checks(names: Collection[str]) -> list[Check]:
    """Return the checks that these names or topics stand for."""
    wanted = set(names)
    if unknown := wanted - {ALL, *CHECK_NAMES, *TOPICS}:
        raise BadArgumentError(f"No check {min(unknown)}. Send any of {', '.join(CHECK_NAMES)}.")
    return [each for each in CHECKS if not wanted.isdisjoint((ALL, each.name, *each.topics))]
