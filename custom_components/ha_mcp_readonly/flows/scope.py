"""The two fields that narrow what is shown, for the whole integration and for a key."""

from typing import Final

import voluptuous as vol
from homeassistant.helpers.selector import BooleanSelector, LabelSelector, LabelSelectorConfig

from ..server.keys import CONF_EXPOSED_ONLY, CONF_HIDDEN_LABELS

SCOPE_FIELDS: Final = {
    vol.Optional(CONF_EXPOSED_ONLY, default=False): BooleanSelector(),
    vol.Optional(CONF_HIDDEN_LABELS): LabelSelector(LabelSelectorConfig(multiple=True)),
}
