"""Asks Home Assistant's own validators about a draft, without letting them change anything."""
