"""Renders callers' templates in the worker, over a redacted copy of what they may see."""
