"""Credentials in files."""

import json
import os

import pytest
from homeassistant.components.trace.util import async_get_trace, async_list_traces
from homeassistant.config import async_hass_config_yaml
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import async_mock_service

from custom_components.ha_mcp_readonly.base.errors import SourceError
from custom_components.ha_mcp_readonly.privacy.file_policy import MAX_BYTES
from custom_components.ha_mcp_readonly.privacy.learning import files
from custom_components.ha_mcp_readonly.privacy.redactor import MASK
from tests.privacy.samples import CANARY


@pytest.fixture
def write(config_dir):
    def write(name, text):
        (config_dir / name).parent.mkdir(parents=True, exist_ok=True)
        (config_dir / name).write_text(text)
        return config_dir / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        f"a: {CANARY}",
        f"\ufeffa: '{CANARY}'  # note\r\n",
        f"cert: |\n  Other9Line\n  {CANARY}\n",
        f"a:\n  b: [x, {CANARY}]",
        f"db: mysql://ha:{CANARY}@db/ha",
        f"a: b\n# old_password: {CANARY}",
        f"a: b\n# old: {CANARY}",
        f"a: [unclosed\nb: '{CANARY}' # note",
        f"a: 'unclosed\nb: |\n\t{CANARY}",
        f"a:{CANARY}",
        f"a: \0\nb: {CANARY}",
        f"a: {'[' * 500}\nb: {CANARY}",
    ],
    ids=range(12),
)
async def test_a_secrets_file_is_learned_even_if_it_does_not_parse(write, knows, text):
    write("secrets.yaml", text)
    assert await knows(CANARY)


async def test_a_word_that_was_commented_out_is_learned_and_a_remark_is_not(write, knows):
    write("secrets.yaml", "# Note: remember\n# old: aardvark\n#nas: aardvarkly1\na: b")
    known = [await knows(word) for word in ("remember", "aardvark", "aardvarkly1")]
    assert known == [False, True, True]


async def test_a_secrets_file_in_utf_16_is_learned(config_dir, knows):
    (config_dir / "secrets.yaml").write_text(f"a: {CANARY}\r\n", encoding="utf-16")
    assert await knows(CANARY)


@pytest.mark.parametrize(
    "name", ["secrets.yaml", "packages/a/secrets.yaml", "zigbee2mqtt/secret.yaml"]
)
async def test_a_file_written_a_moment_ago_is_noticed(write, knows, name):
    assert not await knows(CANARY)
    write(name, "a: Canary1xQ2")
    assert await knows("Canary1xQ2", check_files=True)
    write(name, f"a: {CANARY}")
    assert await knows(CANARY, check_files=True)
    assert await knows("Canary1xQ2")


async def test_a_reload_is_noticed_by_calls_that_check_no_files(hass, write, knows):
    async_mock_service(hass, "template", "reload")
    assert not await knows(CANARY)
    write("secrets.yaml", f"a: {CANARY}")
    await hass.services.async_call("template", "reload", blocking=True)
    assert await knows(CANARY)


async def test_a_file_that_the_secrets_include_is_as_secret(write, keeper, knows):
    write("secrets.yaml", "<<: !include private.yaml")
    text = f"a: {CANARY}\nb: home\n<<: !include secrets.yaml"
    write("private.yaml", text)
    assert await knows(CANARY)
    assert "home" not in (await keeper.async_redactor()).file_text(text, "private.yaml")


async def test_variables_and_inline_passwords_are_learned(write, knows, monkeypatch):
    monkeypatch.setenv("GATE", CANARY)
    write(
        "configuration.yaml", "a:\n  note: !env_var GATE\n  password: Inline9Pass\n  b: Not9Secret"
    )
    assert await knows(CANARY)
    assert await knows("Inline9Pass")
    assert not await knows("Not9Secret")


@pytest.mark.parametrize("number", [739104, 4821])
async def test_a_numeric_secret_under_a_harmless_key_is_in_no_config_or_trace(
    hass, write, keeper, number
):
    write("secrets.yaml", f"gate: {number}\nport: 8123\nwait: 300\nplace: home\npin: 1234")
    write(
        "configuration.yaml",
        """
automation:
  - id: porch
    triggers: {trigger: event, event_type: open}
    actions:
      - action: demo.open
        data:
          note: !secret gate
          ordinary: [8123, 300, home]
          level: 1234
""",
    )
    calls = async_mock_service(hass, "demo", "open")
    assert await async_setup_component(hass, "automation", await async_hass_config_yaml(hass))
    hass.bus.async_fire("open")
    await hass.async_block_till_done()
    assert calls[0].data["note"] == number

    redactor = await keeper.async_redactor(check_files=True)
    (run,) = await async_list_traces(hass, "automation", "automation.porch")
    trace = redactor.data(await async_get_trace(hass, "automation.porch", run["run_id"]))
    expected = {"note": MASK, "ordinary": [8123, 300, "home"], "level": 1234}
    assert trace["config"]["actions"][0]["data"] == expected
    assert trace["trace"]["action/0"][0]["result"]["params"]["service_data"] == expected
    assert json.dumps(trace).count('"note"') == json.dumps(trace).count(f'"note": "{MASK}"')
    assert redactor.text(f"Sent {{'note': {number}}}") == f"Sent {{'note': {MASK}}}"
    assert redactor.text("8123 300 1234 home") == "8123 300 1234 home"


async def test_an_unreadable_secrets_file_withholds_files_until_it_is_mended(write, keeper, knows):
    file = write("secrets.yaml", f"a: {CANARY}")
    assert await knows(CANARY)
    os.truncate(file, MAX_BYTES + 1)
    with pytest.raises(SourceError, match=r"secrets.yaml \(larger than 10 MB\)"):
        await keeper.async_redactor(check_files=True)
    assert await knows(CANARY)
    write("secrets.yaml", "")
    assert await knows(CANARY, check_files=True)


@pytest.mark.parametrize("target", ["link", "secrets.yaml/inner", "nowhere"])
async def test_a_broken_link_costs_nothing_else(config_dir, write, knows, target):
    write("secrets.yaml", f"a: {CANARY}")
    write("esphome/secrets.yaml", "a: Other9Secret")
    for folder in (config_dir, config_dir / "esphome"):
        (folder / "link").symlink_to(target)
    (config_dir / "esphome/loop").symlink_to(config_dir)
    os.mkfifo(config_dir / "esphome/pipe.yaml")
    assert await knows(CANARY, check_files=True)
    assert await knows("Other9Secret")


@pytest.mark.parametrize("folder", ["packages/a/b/c", "www/.hidden/a", "a/" * 25 + "b"])
async def test_what_the_loader_reaches_is_learned_past_every_limit(
    config_dir, write, knows, monkeypatch, folder
):
    monkeypatch.setattr(files, "MAX_ENTRIES", 20)
    for number in range(30):
        (config_dir / f"esphome/build_{number}").mkdir(parents=True)
    write("configuration.yaml", f"homeassistant:\n  packages: !include_dir_named {folder}")
    write(f"{folder}/one.yaml", "a:\n  note: !secret deep\n  password: Inline9Pass")
    write(f"{folder}/secrets.yaml", f"deep: {CANARY}")
    assert await knows(CANARY)
    assert await knows("Inline9Pass")


@pytest.mark.parametrize("target", ["secrets.yaml", "gone.yaml"])
async def test_a_secrets_file_that_leads_nowhere_withholds_files(config_dir, keeper, target):
    (config_dir / "secrets.yaml").symlink_to(target)
    with pytest.raises(SourceError, match=r"Could not read secrets.yaml"):
        await keeper.async_redactor(strict=True)


async def test_a_loaded_file_that_cannot_be_read_withholds_files(write, keeper):
    write("configuration.yaml", "a: !include big.yaml")
    os.truncate(write("big.yaml", ""), MAX_BYTES + 1)
    with pytest.raises(SourceError, match=r"big.yaml \(larger"):
        await keeper.async_redactor(strict=True)
