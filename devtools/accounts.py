"""The home's two users: an administrator made by onboarding, and one without rights."""

import secrets
from dataclasses import dataclass

from .api import Api


@dataclass(frozen=True)
class Account:
    """A login for the web UI, and a long-lived token."""

    username: str
    password: str
    user_id: str
    token: str


async def onboard(url: str, name: str) -> Account:
    """Create the owner."""
    login = {"username": name.lower(), "password": secrets.token_urlsafe(9)}
    created = await Api(url).rest(
        "POST", "/api/onboarding/users", {**login, "name": name, "client_id": url, "language": "en"}
    )
    return await _account(url, login, created["auth_code"])


async def add_user(admin: Api, name: str) -> Account:
    """Create a user who is not an administrator, and sign in as them."""
    login = {"username": name.lower(), "password": secrets.token_urlsafe(9)}
    user = (await admin.ws("config/auth/create", name=name, group_ids=["system-users"]))["user"]
    await admin.ws("config/auth_provider/homeassistant/create", user_id=user["id"], **login)
    visitor, client = Api(admin.url), {"client_id": admin.url}
    form = await visitor.rest(
        "POST",
        "/auth/login_flow",
        {**client, "handler": ["homeassistant", None], "redirect_uri": admin.url},
    )
    done = await visitor.rest("POST", f"/auth/login_flow/{form['flow_id']}", {**client, **login})
    return await _account(admin.url, login, done["result"])


async def _account(url: str, login: dict[str, str], code: str) -> Account:
    grant = {"grant_type": "authorization_code", "code": code, "client_id": url}
    session = Api(url, (await Api(url).rest("POST", "/auth/token", data=grant))["access_token"])
    return Account(
        **login,
        user_id=(await session.ws("auth/current_user"))["id"],
        token=await session.ws("auth/long_lived_access_token", client_name="Demo", lifespan=3650),
    )
