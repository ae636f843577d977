"""Faults that can be read off configuration, for drafts, health and diagnosis alike."""

from .conflicts import problems_between
from .helpers import Helper
from .subjects import Runnable, holds_mask, templates_in
from .table import (
    OF_LOGIC,
    Review,
    has_odd_target,
    helper_problems,
    judged_steps,
    review,
    review_runnable,
    step_value_problems,
)
from .values import impossible_states

__all__ = [
    "OF_LOGIC",
    "Helper",
    "Review",
    "Runnable",
    "has_odd_target",
    "helper_problems",
    "holds_mask",
    "impossible_states",
    "judged_steps",
    "problems_between",
    "review",
    "review_runnable",
    "step_value_problems",
    "templates_in",
]
