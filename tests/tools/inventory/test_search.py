"""`search_entities` finds what people say, and says what it left out."""

import unicodedata

import pytest
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.const import EntityCategory
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er


@pytest.fixture
def ids(ask):
    async def search(**arguments):
        found = await ask.json("search_entities", **arguments)
        return [line["entity_id"] for line in found["entities"]["items"]]

    return search


@pytest.fixture
def names(build):
    build.entity("light.desk_lamp", "Desk lamp")
    build.entity("cover.garage", "Garage door")
    build.entity("sensor.t7", "T7", aliases=[er.COMPUTED_NAME, "Shed warmth"])
    build.entity("light.l1", "Łazienka górna")
    build.entity("light.l2", "书房台灯")
    build.entity("light.l3", "Лампа в СПАЛЬНЕ")
    build.entity("light.l4", "Stehleuchte 1", area_id=build.area("Snug", aliases={"TV room"}))
    build.entity("light.l5", "Stehleuchte 12")
    build.entity("sensor.phone", "Phone battery")


@pytest.mark.usefixtures("names")
@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("desklamp", ["light.desk_lamp"]),
        ("the LAMP desk", ["light.desk_lamp"]),
        ("light.desk_lamp", ["light.desk_lamp"]),
        ("garage dor", ["cover.garage"]),
        ("gargae", ["cover.garage"]),
        ("batteries", ["sensor.phone"]),
        ("shed warmth", ["sensor.t7"]),
        ("lazienka gorna", ["light.l1"]),
        (unicodedata.normalize("NFD", "górna"), ["light.l1"]),
        ("台灯", ["light.l2"]),
        ("спальне", ["light.l3"]),
        ("leuchte 1", ["light.l4"]),
        ("tv room lights", ["light.l4"]),
        ("qqq_cabbage", []),
        ("???", []),
    ],
)
async def test_a_query_finds_what_it_means(ids, query, found):
    assert await ids(query=query) == found


@pytest.mark.usefixtures("names")
async def test_lines_are_short_and_say_how_they_matched(ask):
    assert await ask("search_entities", query="shed warmth") == (
        "sensor.t7 is on.\n## No area\nsensor.t7 | T7 | on | alias=Shed warmth\n1 of 1 shown."
    )
    assert "light.l2 | 书房台灯 | on" in await ask("search_entities", query="台灯")
    assert "these are close" in await ask("search_entities", query="gargae")


async def test_exposed_and_primary_entities_rank_first(hass, build, ids):
    build.entity("sensor.a", "Pump a", entity_category=EntityCategory.DIAGNOSTIC)
    build.entity("sensor.b", "Pump b")
    async_expose_entity(hass, "conversation", build.entity("sensor.c", "Pump c"), True)
    assert await ids(query="pump") == ["sensor.c", "sensor.b", "sensor.a"]


async def test_an_area_follows_the_registry_and_not_names(build, ids, ask):
    study, hall = build.area("Study"), build.area("Hall")
    device = build.device("Strip", area_id=study)
    build.entity("switch.a", "A", device_id=device)
    build.entity("switch.b", "B", device_id=device, area_id=hall)
    build.entity("switch.c", "C", device_id=build.child("Outlet", device))
    build.entity("switch.heater", "Hall heater", area_id=study)
    build.entity("switch.window", "Study window")
    assert await ids(area="study") == ["switch.a", "switch.c", "switch.heater"]
    assert await ids(area="Hall") == ["switch.b"]
    assert await ids(area="none") == ["switch.window"]
    assert "1 entity with no area not searched, such as switch.window" in await ask(
        "search_entities", area="Study"
    )


async def test_a_floor_an_alias_or_part_of_a_name_gives_areas(build, ids, ask):
    up = build.floor("Upstairs")
    build.entity("light.a", "A", area_id=build.area("Bath up", floor_id=up))
    build.entity("light.b", "B", area_id=build.area("Bath down"))
    build.entity("light.c", "C", area_id=build.area("Loft", floor_id=up, aliases={"Attic"}))
    assert await ids(area="attic") == ["light.c"]
    assert await ids(area="upstairs") == ["light.a", "light.c"]
    assert "matched the floor Upstairs" in await ask("search_entities", area="upstairs")
    assert "'bath' matched Bath up, Bath down." in await ask("search_entities", area="bath")
    assert "Did you mean Loft?" in await ask.error("search_entities", area="lofft")


async def test_a_misspelt_filter_is_an_error_and_not_an_empty_list(build, ids, ask):
    build.entity("switch.a", "A", attributes={"device_class": "outlet"})
    assert await ids(domain=" Switches ") == ["switch.a"]
    assert await ids(integration="Acme", device_class="Outlet", state="ON") == ["switch.a"]
    assert "Did you mean switch?" in await ask.error("search_entities", domain="swich")
    assert "There are: outlet" in await ask.error("search_entities", device_class="door")


async def test_a_label_reaches_through_devices_and_areas(build, ids):
    label = build.label("Night")
    build.entity("light.a", "A", labels={label})
    build.entity("light.b", "B", device_id=build.device("Bulb", labels={label}))
    build.entity("light.c", "C", area_id=build.area("Den", labels={label}))
    build.entity("light.d", "D")
    assert sorted(await ids(label="night")) == ["light.a", "light.b", "light.c"]


async def test_a_listing_counts_what_it_leaves_out_and_widens_when_empty(build, ids, ask):
    kitchen = build.area("Kitchen", floor_id=build.floor("Ground"))
    build.entity("light.ceiling", "Ceiling", attributes={"brightness": 181}, area_id=kitchen)
    build.entity("sensor.rssi", "RSSI", area_id=kitchen, entity_category=EntityCategory.DIAGNOSTIC)
    build.entity("light.old", "Old", area_id=kitchen, disabled_by=er.RegistryEntryDisabler.USER)
    assert (await ask("search_entities", area="Kitchen")).splitlines() == [
        "light.ceiling is on.",
        "## Kitchen (Ground)",
        "light.ceiling | Ceiling | on | brightness=71%",
        "1 of 1 shown.",
        "1 disabled entity left out: include_disabled=true.",
        "1 diagnostic or hidden entity left out: add a query or device_class to see them.",
    ]
    assert await ids(domain="sensor") == ["sensor.rssi"]
    assert "light.old | Old | disabled" in await ask("search_entities", include_disabled=True)


async def test_pages_share_one_total_and_do_not_overlap(build, ask):
    for number in range(25):
        build.entity(f"light.l{number}", f"Lamp {number}")
    pages = [
        (await ask.json("search_entities", query="lamp", limit=10, offset=offset))["entities"]
        for offset in (0, 10, 20)
    ]
    assert [page["total"] for page in pages] == [25, 25, 25]
    assert len({line["entity_id"] for page in pages for line in page["items"]}) == 25


async def test_groups_count_outages(build, ask):
    build.entity("light.a", "A")
    build.entity("light.b", "B", "unavailable")
    build.entity("sensor.c", "C", "unknown")
    assert await ask("search_entities", group_by="domain") == (
        "light | 2 | unavailable=1\nsensor | 1 | unknown=1\n2 of 2 shown."
    )


async def test_an_edit_shows_in_the_next_answer(hass, build, ids):
    device = build.device("Strip")
    build.entity("switch.a", "Kettle", device_id=build.child("Outlet", device))
    assert await ids(query="kettle") == ["switch.a"]
    dr.async_get(hass).async_update_device(device, area_id=build.area("Shed"))
    assert await ids(area="Shed") == ["switch.a"]
    hass.states.async_set("sensor.new", "1", {"friendly_name": "Rain"})
    assert await ids(query="rain") == ["sensor.new"]
    hass.states.async_set("sensor.new", "1", {"friendly_name": "Snow"})
    assert (await ids(query="rain"), await ids(query="snow")) == ([], ["sensor.new"])
    hass.states.async_remove("switch.a")
    er.async_get(hass).async_update_entity("switch.a", new_entity_id="switch.b")
    assert await ids(query="kettle") == ["switch.b"]


async def test_a_state_filter_cannot_confirm_a_password(hass, ask):
    hass.states.async_set("input_text.wifi", "tulip", {"mode": "password"})
    assert "withheld" in await ask.error("search_entities", state="tulip")


async def test_a_state_may_be_the_word_that_the_ui_shows(build, ids):
    build.entity("binary_sensor.front", "Front", "on", {"device_class": "door"})
    build.entity("binary_sensor.back", "Back", "off", {"device_class": "door"})
    build.entity("binary_sensor.hall", "Hall", "on", {"device_class": "motion"})
    build.entity("cover.blind", "Blind", "open")
    build.entity("person.kim", "Kim", "not_home")
    assert await ids(state="Open") == ["binary_sensor.front", "cover.blind"]
    assert await ids(state="closed") == ["binary_sensor.back"]
    assert await ids(state="detected") == ["binary_sensor.hall"]
    assert await ids(state="away") == ["person.kim"]


async def test_a_state_may_be_a_bound(hass, build, ids, ask):
    for name, state in {"a": "7", "b": "20", "c": "-1.5", "d": "unknown"}.items():
        build.entity(f"sensor.{name}", name, state)
    hass.states.async_set("input_text.pin", "4711", {"mode": "password"})
    assert await ids(state="<20") == await ids(state="< 20 %") == ["sensor.a", "sensor.c"]
    assert await ids(state=">=20") == ["sensor.b"]
    for unclear in ("<low", ">1,5", ">5 <9"):
        assert "one bound" in await ask.error("search_entities", state=unclear)


async def test_several_terms_are_each_searched_unless_they_are_one_name(build, ids, ask):
    build.entity("light.a", "Lamp, left")
    build.entity("light.b", "Lamp, right")
    build.entity("switch.c", "Kettle")
    assert await ids(query="kettle | right") == ["switch.c", "light.b"]
    assert await ids(query="Lamp, left") == ["light.a"]
    answer = await ask("search_entities", query="ketle, cabbage")
    assert "switch.c" in answer
    assert "Nothing matches 'cabbage'.\nNothing is spelt 'ketle'; these are close." in answer
    assert "A state goes in state" in await ask("search_entities", query="boiling kettle")
