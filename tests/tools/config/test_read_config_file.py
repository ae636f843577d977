"""read_config_file."""

import pytest

from tests.tools.config.homes import write

NODE = "wifi:\n  ssid: Home\n  password: hunter2\nota:\n  password: !secret ota\nlast: line\n"


@pytest.mark.parametrize("saved", [NODE, "\ufeff" + NODE.replace("\n", "\r\n")])
async def test_passwords_are_masked_and_lines_keep_their_numbers(hass, ask, saved):
    write(hass, {"esphome/node.yaml": saved.encode()})
    for path in ("esphome/node.yaml", "/config/esphome/node.yaml", "esphome\\node.yaml"):
        answer = await ask.json("read_config_file", path=path)
        assert answer["content"]["text"] == NODE.replace("hunter2", "[redacted]")


async def test_a_page_that_starts_inside_a_secret_does_not_show_it(hass, ask):
    write(hass, {"z.yaml": "a: 1\npassword: |\n  first\n  second\nb: 2\n"})
    text = await ask("read_config_file", path="z.yaml", offset=3)
    assert "second" not in text
    assert "b: 2" in text


async def test_a_place_from_a_finding_gives_the_lines_around_it(hass, ask):
    write(hass, {"a.yaml": "".join(f"n{n}: x\n" for n in range(1, 501))})

    text = await ask("read_config_file", path="a.yaml:100")
    assert "first_line: 90\n```yaml\nn90: x\n" in text
    assert "offset=129 gives more" in text
    assert "only 500 lines" in await ask.error("read_config_file", path="a.yaml:900")


async def test_a_listing_counts_what_it_withholds(hass, ask, config_dir):
    write(hass, dict.fromkeys(("a.yaml", "sub/b.yaml", "secrets.yaml", ".storage/x", "h.db"), ""))
    (config_dir / "loop.yaml").symlink_to("loop.yaml")

    answer = await ask.json("read_config_file")
    assert [entry["name"] for entry in answer["entries"]["items"]] == ["sub/", "a.yaml"]
    assert answer["notes"][0].startswith("4 entries withheld")


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("secrets.yaml", "secrets file"),
        ("link.yaml", "secrets file"),
        (".storage/auth", "hidden"),
        ("../x.yaml", "outside the config folder"),
        ("big.yaml", "larger than 10 MB"),
        ("d/" * 21 + "x.yaml", "20 levels"),
        ("wide.yaml", "not UTF-8"),
        ("wdie.yaml", "Did you mean wide.yaml?"),
    ],
)
async def test_refusals_give_the_reason(hass, ask, config_dir, path, reason):
    write(hass, {"secrets.yaml": "a: b", "wide.yaml": "password: x".encode("utf-16-le")})
    (config_dir / "link.yaml").symlink_to("secrets.yaml")
    with (config_dir / "big.yaml").open("wb") as big:
        big.truncate(10 * 2**20 + 1)
    assert reason in await ask.error("read_config_file", path=path)
