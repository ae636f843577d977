"""Draws the brand icon: a house with an eye in it."""

from PIL import Image, ImageChops, ImageDraw

from .paths import INTEGRATION

_SIDE = 2048
_TEAL, _NIGHT, _WHITE = "#12a594", "#0b3440", "#ffffff"


def _draw() -> Image.Image:
    icon = Image.new("RGBA", (_SIDE, _SIDE), f"{_TEAL}00")
    pen = ImageDraw.Draw(icon)
    corners = [(1024, 100), (1948, 900), (1948, 1948), (100, 1948), (100, 900)]
    pen.polygon(corners, fill=_TEAL)
    pen.line([*corners, *corners[:2]], fill=_TEAL, width=200, joint="curve")
    # The eye is where two discs overlap.
    lids = [Image.new("1", icon.size) for _ in range(2)]
    for lid, centre in zip(lids, (790, 1710), strict=True):
        ImageDraw.Draw(lid).circle((1024, centre), 880, fill=1)
    icon.paste(_WHITE, mask=ImageChops.logical_and(*lids))
    pen.circle((1024, 1250), 290, fill=_NIGHT)
    pen.circle((1120, 1154), 84, fill=_WHITE)
    return icon


if __name__ == "__main__":
    for name, side in (("icon.png", 256), ("icon@2x.png", 512)):
        small = _draw().resize((side, side), Image.Resampling.LANCZOS)
        small.save(INTEGRATION / "brand" / name, optimize=True)
