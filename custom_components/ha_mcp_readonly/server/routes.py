"""Every HTTP route of the integration."""

from homeassistant.core import HomeAssistant, callback

from .context import DownloadView, GenerateView, StatusView
from .mcp_view import McpView, ResourceMetadataView
from .rest import HealthView, OpenApiView, ToolsView, ToolView

_VIEWS = (
    McpView,
    ResourceMetadataView,
    HealthView,
    ToolsView,
    ToolView,
    OpenApiView,
    GenerateView,
    StatusView,
    DownloadView,
)


@callback
def async_register_routes(hass: HomeAssistant) -> None:
    """Register the views, once: HA cannot remove one, so each refuses while no entry is loaded."""
    for view in _VIEWS:
        hass.http.register_view(view())
