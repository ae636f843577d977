"""How Assist's last runs ended."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from ...base.answers.fit import clip
from ...base.answers.records import Bare, JsonOnly
from ...ha.pipeline_runs import PipelineRun, pipeline_runs
from ...privacy.view import Home
from .spoken_codes import without_codes

_LONGEST_TEXT = 160
# A satellite starts a run to listen for its wake word, and most such runs end unused.
_UNUSED = frozenset(
    {"wake-word-timeout", "wake_word_detection_aborted", "duplicate_wake_up_detected"}
)
_ENDINGS = {
    "no_intent_match": "not understood",
    "no_valid_targets": "no such target",
    "failed_to_handle": "the action failed",
    "stt-no-text-recognized": "no words were heard",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class VoiceRun:
    """One run of a pipeline."""

    at: Bare[datetime]
    ended: Bare[str]
    failed: JsonOnly[bool]
    heard: str | None
    """Only of a run that failed, and only to a caller from whom nothing is hidden."""
    satellite: str | None
    agent: str | None


async def async_last_runs(home: Home) -> list[VoiceRun]:
    """Return the runs in which somebody spoke or typed, newest first."""
    runs = [run for run in pipeline_runs(home.hass) if _was_used(home, run)]
    return [await _async_described(home, run) for run in runs]


def _was_used(home: Home, run: PipelineRun) -> bool:
    satellite = run.events.get("run-start", {}).get("satellite_id")
    if (satellite and not home.can_see(satellite)) or (
        run.events.get("error", {}).get("code") in _UNUSED
    ):
        return False
    return not run.events.keys().isdisjoint(("error", "stt-start", "intent-start"))


async def _async_described(home: Home, run: PipelineRun) -> VoiceRun:
    start, error = run.events.get("intent-start", {}), run.events.get("error", {})
    response = run.events.get("intent-end", {}).get("intent_output", {}).get("response", {})
    code = error.get("code") or response.get("data", {}).get("code")
    if code in _ENDINGS:
        ended = _ENDINGS[code]
    elif code:
        ended = f"{code}: {clip(error['message'], _LONGEST_TEXT)}" if error else str(code)
    elif response:
        ended = "done" if response["response_type"] == "action_done" else "answered"
    else:
        ended = "ended without an answer" if "run-end" in run.events else "still running"
    heard = start.get("intent_input") if code and home.scope.is_everything else None
    if heard:
        language = run.events.get("run-start", {}).get("language") or home.hass.config.language
        heard = await asyncio.to_thread(without_codes, home.redact.note("", heard), language)
    agent = start.get("engine")
    return VoiceRun(
        at=run.started,
        ended=ended,
        failed=bool(code),
        heard=heard and clip(heard, _LONGEST_TEXT),
        satellite=run.events.get("run-start", {}).get("satellite_id"),
        agent=None if agent == "conversation.home_assistant" else agent,
    )
