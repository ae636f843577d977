"""The rules of hassfest and HACS that can be checked without them. CI on GitHub runs both."""

import ast
import json
import re
import tomllib
from importlib.metadata import requires
from pathlib import Path

import homeassistant
import pytest
from awesomeversion import AwesomeVersion
from homeassistant.const import Platform, __short_version__
from homeassistant.util.yaml import load_yaml_dict
from packaging.requirements import Requirement
from PIL import Image

from devtools.paths import DOMAIN, INTEGRATION, ROOT

CORE = Path(homeassistant.__file__).parent
MANIFEST = json.loads((INTEGRATION / "manifest.json").read_text())
WORDS = json.loads((INTEGRATION / "translations/en.json").read_text())
HACS = json.loads((ROOT / "hacs.json").read_text())

REQUIRED_KEYS = {
    "codeowners", "documentation", "domain", "integration_type", "iot_class", "issue_tracker",
    "name", "version",
}  # fmt: skip
OPTIONAL_KEYS = {
    "after_dependencies", "config_flow", "dependencies", "loggers", "quality_scale",
    "requirements", "single_config_entry",
}  # fmt: skip
# Components that hassfest lets any integration import.
FREE_TO_IMPORT = {
    *Platform, "automation", "device_automation", "frontend", "group", "homeassistant",
    "input_boolean", "input_button", "input_datetime", "input_number", "input_select",
    "input_text", "persistent_notification", "person", "script", "sun", "system_health",
    "system_log", "timer", "webhook", "websocket_api", "zone",
}  # fmt: skip


def imported_modules(node):
    """Yield what runs as an import, at any depth. Blocks for the type checker do not run."""
    match node:
        case ast.If(test=ast.Name(id="TYPE_CHECKING")):
            return
        case ast.Import(names=names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module=module, names=names, level=0):
            yield from (f"{module}.{alias.name}" for alias in names)
    for child in ast.iter_child_nodes(node):
        yield from imported_modules(child)


def texts(node):
    if isinstance(node, dict):
        for value in node.values():
            yield from texts(value)
    else:
        yield node


def test_the_manifest_has_known_keys_in_order():
    assert REQUIRED_KEYS <= MANIFEST.keys() <= REQUIRED_KEYS | OPTIONAL_KEYS
    assert list(MANIFEST) == ["domain", "name", *sorted(MANIFEST.keys() - {"domain", "name"})]
    assert MANIFEST["domain"] == DOMAIN
    assert MANIFEST["documentation"].startswith("https://")
    assert AwesomeVersion(MANIFEST["version"]).strategy == "SemVer"


def test_the_repository_holds_no_other_manifest():
    folders = [ROOT / name for name in ("custom_components", "devtools", "tests")]
    found = [path for folder in folders for path in folder.rglob("manifest.json")]
    assert [p for p in found if "node_modules" not in p.parts] == [INTEGRATION / "manifest.json"]


def test_requirements_never_move_a_package_of_core():
    own_by_core = {Requirement(line).name.lower() for line in requires("homeassistant")}
    for requirement in map(Requirement, MANIFEST["requirements"]):
        assert requirement.name not in own_by_core
        for pins in ("test.txt", "ha.txt"):
            lines = (ROOT / "requirements" / pins).read_text().splitlines()
            pinned = dict(line.split("==") for line in lines)
            assert pinned[requirement.name] in requirement.specifier


def test_the_wheel_asks_for_what_the_manifest_does():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["dependencies"] == MANIFEST["requirements"]


def test_every_imported_component_is_declared():
    needed, optional = MANIFEST["dependencies"], MANIFEST.get("after_dependencies", [])
    assert not set(needed) & set(optional)
    assert all((CORE / "components" / name).is_dir() for name in (*needed, *optional))
    platforms = {path.stem for path in INTEGRATION.glob("*.py")}
    imported = {
        module.split(".")[2]
        for path in INTEGRATION.rglob("*.py")
        for module in imported_modules(ast.parse(path.read_text()))
        if module.startswith("homeassistant.components.")
    }
    assert "http" in imported
    assert imported - {*FREE_TO_IMPORT, *needed, *optional, *platforms} == set()


@pytest.mark.parametrize(
    "pattern",
    [r"\[%key", r"\w+://|www\.", r"<[a-zA-Z/][^>]*>", r"'\{\w+\}'", r"^\s|\s$"],
    ids=["references", "URLs", "HTML", "quoted placeholders", "edge spaces"],
)
def test_translations_hold_no(pattern):
    assert [text for text in texts(WORDS) if re.search(pattern, text)] == []


def test_the_subentry_has_the_words_that_the_ui_needs():
    words = WORDS["config_subentries"]["access_key"]
    assert words["entry_type"]
    assert words["initiate_flow"]["user"]
    assert words["step"]["user"]


def test_every_action_has_words_and_an_icon():
    actions = load_yaml_dict(INTEGRATION / "services.yaml").keys()
    assert actions == json.loads((INTEGRATION / "icons.json").read_text())["services"].keys()
    assert actions == WORDS["services"].keys()
    assert all(words["name"] and words["description"] for words in WORDS["services"].values())


def test_hacs_asks_for_the_zip_and_the_oldest_tested_release():
    assert HACS["name"] == MANIFEST["name"]
    assert HACS["zip_release"] is True
    assert HACS["filename"] == f"{DOMAIN}.zip"
    assert HACS["homeassistant"] == f"{__short_version__}.0"


@pytest.mark.parametrize(("name", "side"), [("icon.png", 256), ("icon@2x.png", 512)])
def test_the_brand_icon_is_a_square_png(name, side):
    with Image.open(INTEGRATION / "brand" / name) as icon:
        assert (icon.format, icon.size) == ("PNG", (side, side))
