"""The manual's page of tools is what the catalogue gives, and each of its examples works."""

import re

from devtools.tool_docs import ANSWER_FENCE, PAGE, page


def without_answers(text):
    """The answers hold the time of day, so they differ between any two runs."""
    return re.sub(rf"(?s){ANSWER_FENCE}\n.*?\n````\n", "", text)


async def test_the_page_is_current(ha):
    await ha.set_options(camera_snapshots=True)
    try:
        current = await page(ha)
    finally:
        await ha.set_options(camera_snapshots=False)
    assert without_answers(PAGE.read_text()) == without_answers(current)
