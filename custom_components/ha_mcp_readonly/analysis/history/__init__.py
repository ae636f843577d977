"""Summaries of recorded history."""
