"""Where things are in the checkout."""

from pathlib import Path

DOMAIN = "ha_mcp_readonly"
ROOT = Path(__file__).resolve().parent.parent
INTEGRATION = ROOT / "custom_components" / DOMAIN
WORK = ROOT / ".demo"
