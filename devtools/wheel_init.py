"""Joins the config folder's custom integrations with those installed by pip.

The wheel installs this file as `custom_components/__init__.py`. Without it, `custom_components`
would be a namespace package, whose path Python works out afresh once Home Assistant has taken the
config folder off `sys.path`: every custom integration in that folder would vanish.
"""

from pkgutil import extend_path

__path__: list[str] = extend_path([], __name__)
