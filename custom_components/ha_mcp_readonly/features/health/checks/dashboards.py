"""Dashboards that cannot load or show what is missing, and resources that cannot load."""

from collections import Counter
from collections.abc import AsyncIterator

from ....base.problem import Problem, Severity
from ....base.tree import as_mapping, leaves
from ....config.dashboards import async_resources
from ....config.definition import DefinitionKind
from ....home.installation import async_unserved
from ..check import check
from ..facts import Facts
from .broken_references import missing_things

_RESOURCES = "Settings > Dashboards > Resources"


@check(needs="lovelace", by_area=False, topics=("lovelace", "resources"))
async def dashboards(facts: Facts) -> AsyncIterator[Problem]:
    """YAML mode and strategies are choices, not faults."""
    for dashboard in await facts.definitions(DefinitionKind.DASHBOARD):
        if dashboard.error:
            yield Problem(
                severity=Severity.ERROR,
                text=f"{dashboard.item} cannot be loaded.",
                evidence=dashboard.error,
                next_step=f"validate_config(path={dashboard.place.file})"
                if dashboard.place
                else None,
            )
    async for problem in missing_things(facts, on_dashboards=True):
        yield problem
    urls = [resource.url for resource in await async_resources(facts.home)]
    for url in await async_unserved(facts.home, urls):
        yield Problem(
            severity=Severity.WARNING,
            text=f"The resource {url} has no file, so its cards cannot load.",
            next_step=f"Install it again, or remove it in {await _async_listed_in(facts, url)}.",
        )
    for path, count in Counter(url.partition("?")[0] for url in urls).items():
        # On other hosts the query can pick the content, as it does for fonts.
        if count > 1 and path.startswith("/") and not path.startswith("//"):
            yield Problem(
                severity=Severity.WARNING,
                text=f"The resource {path} is loaded {count} times.",
                next_step=f"Keep one in {await _async_listed_in(facts, path)}.",
            )


async def _async_listed_in(facts: Facts, url: str) -> str:
    """The UI cannot edit resources that are written in YAML."""
    for each in await facts.definitions(DefinitionKind.INTEGRATION):
        listed = as_mapping(each.written).get("resources") if each.domain == "lovelace" else None
        for path, value in leaves(listed, ("resources",)):
            if str(value).startswith(url):
                return str(each.where(path))
    return _RESOURCES
