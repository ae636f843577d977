"""The snapshot through REST and as MCP resources."""

import gzip
from hashlib import sha256

import pytest

from custom_components.ha_mcp_readonly.const import API_PATH, SNAPSHOT_FILENAME
from custom_components.ha_mcp_readonly.privacy.snapshot_files import MARKER
from custom_components.ha_mcp_readonly.snapshot.request import REQUEST_SCHEMA

ROUTES = [("POST", "context/generate"), ("GET", "context/status"), ("GET", "context/download")]


async def download(client):
    return await (await client.request("GET", f"{API_PATH}/context/download")).read()


async def test_what_is_generated_is_reported_and_downloaded(admin):
    assert (await admin.rest("GET", "context/download"))[0] == 404
    made = (await admin.rest("POST", "context/generate", json={"profile": "compact"}))[1]["result"]
    assert made["profile"] == "compact"
    assert (await admin.rest("GET", "context/status"))[1]["result"] == {
        "running": False,
        "file_exists": True,
        "last": made,
        "last_error": None,
    }
    assert sha256(await download(admin)).hexdigest() == made["output_sha256"]


async def test_a_bad_field_is_named(admin):
    status, body = await admin.rest("POST", "context/generate", json={"max_bytes": 5})
    assert status == 400
    assert body["error"]["message"].startswith("max_bytes: send a whole number from 1024")


async def test_a_key_writes_only_the_default_file(admin, visit, add_key, config_dir):
    key, other = visit(await add_key()), {"filename": "other.md"}
    assert (await key.rest("POST", "context/generate", json=other))[0] == 403
    assert (await key.rest("POST", "context/generate"))[0] == 200
    assert [path.name for path in config_dir.glob("*.md")] == [SNAPSHOT_FILENAME]
    assert (await admin.rest("POST", "context/generate", json=other))[0] == 200


async def test_narrowed_callers_are_kept_from_the_shared_file(
    admin, visit, add_key, hass_read_only_access_token
):
    await admin.rest("POST", "context/generate")
    credentials = [
        hass_read_only_access_token,
        await add_key(exposed_only=True),
        await add_key(tool_set="everyday"),
        await add_key(hidden_labels=["private"]),
    ]
    for credential in credentials:
        assert [(await visit(credential).rest(*route))[0] for route in ROUTES] == [403] * 3


@pytest.mark.parametrize("options", [{"hidden_labels": ["private"]}])
async def test_an_entity_hidden_after_the_run_is_not_downloaded(
    hass, admin, entity_registry, label_registry
):
    diary = entity_registry.async_get_or_create("sensor", "test", "diary").entity_id
    hass.states.async_set(diary, "gloomy")
    await admin.rest("POST", "context/generate")
    assert diary.encode() in await download(admin)
    entity_registry.async_update_entity(
        diary, labels={label_registry.async_create("Private").label_id}
    )
    assert b"diary" not in await download(admin)


async def set_options(hass, entry, **options):
    hass.config_entries.async_update_entry(entry, options={"snapshot_profile": "agent", **options})
    await hass.async_block_till_done()


async def test_the_file_is_served_only_under_the_options_that_it_was_written_with(
    hass, entry, admin, config_dir
):
    file = config_dir / SNAPSHOT_FILENAME
    hass.states.async_set("zone.hut", "0", {"latitude": 47.123456, "longitude": 8.654321})
    await set_options(hass, entry, share_location=True)
    await admin.rest("POST", "context/generate", json={"sections": "zones"})
    assert b"47.12345" in file.read_bytes()
    # aiohttp would send a compressed copy in place of a file that it is given by name.
    file.with_suffix(".md.gz").write_bytes(gzip.compress(b"an older one"))
    assert await download(admin) == file.read_bytes()

    await set_options(hass, entry, share_files=True)
    fresh = await download(admin)
    assert b"zone.hut" in fresh
    assert b"47.12345" not in fresh

    await admin.rest("POST", "context/generate", json={"sections": "zones"})
    assert await download(admin) == file.read_bytes()
    await set_options(hass, entry)
    assert await download(admin) != file.read_bytes()


async def test_a_secret_that_is_learned_after_the_run_is_not_downloaded(hass, admin, config_dir):
    secret = "tulips in the" + " garden"
    hass.states.async_set("sensor.note", "3", {"friendly_name": secret})
    await admin.rest("POST", "context/generate", json={"profile": "agent"})
    assert secret.encode() in await download(admin)
    (config_dir / "secrets.yaml").write_text(f"wifi_password: {secret}")
    fresh = await download(admin)
    assert secret.encode() not in fresh
    assert b"sensor.note" in fresh
    assert b"profile: agent" in fresh


@pytest.mark.parametrize("options", [{"exposed_only": True}])
async def test_an_administrator_downloads_within_the_options_scope(hass, admin):
    hass.states.async_set("light.hall", "on")
    hass.states.async_set("lock.front", "locked")
    assert (await admin.rest("POST", "context/generate"))[0] == 200
    text = await download(admin)
    assert b"light.hall" in text
    assert b"lock.front" not in text


async def test_a_file_that_has_been_replaced_is_made_anew(admin, config_dir):
    await admin.rest("POST", "context/generate")
    (config_dir / SNAPSHOT_FILENAME).write_text(f"{MARKER}# Home Assistant context\n12 Elm Row\n")
    text = await download(admin)
    assert b"(topology)" in text
    assert b"Elm Row" not in text


async def test_openapi_has_the_actions_fields_and_limits(admin):
    operation = (await admin.rest("GET", "openapi.json"))[1]["paths"]["/context/generate"]["post"]
    fields = operation["requestBody"]["content"]["application/json"]["schema"]["properties"]
    assert set(fields) == set(REQUEST_SCHEMA.validators[-1].schema)
    for name, field in fields.items():
        for value in [*field.get("enum", ()), field.get("minimum"), field.get("maximum")]:
            REQUEST_SCHEMA({name: value})


async def test_every_resource_is_read_without_writing_a_file(
    hass, admin, config_dir, area_registry, build
):
    area = area_registry.async_create("Boot room")
    build.entity("light.boots", "Boots", area_id=area.id)
    listed = (await admin.rpc("resources/list"))["result"]["resources"]
    assert [item["name"] for item in listed] == [
        "overview",
        "snapshot",
        "snapshot-brief",
        "snapshot-compact",
    ]
    for item in listed:
        read = await admin.rpc("resources/read", uri=item["uri"])
        assert area.name in read["result"]["contents"][0]["text"], item["name"]
    assert not list(config_dir.glob("*.md"))


async def test_other_users_get_only_the_overview(visit, hass_read_only_access_token):
    user = visit(hass_read_only_access_token)
    listed = (await user.rpc("resources/list"))["result"]["resources"]
    assert [item["name"] for item in listed] == ["overview"]
    assert "error" in await user.rpc("resources/read", uri="ha-readonly://snapshot")
