"""Redaction, the caller's scope and the file policy."""
