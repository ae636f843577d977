"""The only code that reads hass, the recorder or files: typed, redacted, in-scope records."""
