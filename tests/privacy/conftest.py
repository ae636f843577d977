import pytest

from custom_components.ha_mcp_readonly.privacy import chosen


@pytest.fixture
def expected_lingering_timers():
    """Calendars and the sun wait for their next event."""
    return True


@pytest.fixture
def mock_recorder_before_hass(recorder_db_url):
    """The database must be chosen before Home Assistant is made."""


@pytest.fixture
def without_looks(monkeypatch):
    """A canary looks like a chosen password, which would hide whether any other rule finds it."""
    monkeypatch.setattr(chosen, "find", lambda *_: ())
