"""The two fields that narrow what is shown, for the whole integration and for a key."""

from typing import Final

import probatio
from homeassistant.helpers.selector import BooleanSelector, LabelSelector, LabelSelectorConfig
from homeassistant.helpers.typing import VolDictType

from ..server.keys import CONF_EXPOSED_ONLY, CONF_HIDDEN_LABELS

SCOPE_FIELDS: Final[VolDictType] = {
    probatio.Optional(CONF_EXPOSED_ONLY, default=False): BooleanSelector(),
    probatio.Optional(CONF_HIDDEN_LABELS): LabelSelector(LabelSelectorConfig(multiple=True)),
}
