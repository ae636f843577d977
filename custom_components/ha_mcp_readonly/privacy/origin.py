"""The origin layer: a value is secret because of where it was read from."""

from .knowledge import Knowledge

SECRET_FILE_NAMES = ("secrets.yaml", "secrets.yml", "secret.yaml", "secret.yml")


def is_secret(value: object, key: str | None, knowledge: Knowledge) -> bool:
    """Tell whether a value came in through `!secret` or `!env_var`.

    Home Assistant's loader stamps strings, lists and mappings with their file. Numbers and
    copies bear no stamp, so they are known by the key that the secret is used under.
    """
    if (file := getattr(value, "__config_file__", None)) is not None:
        return file.rpartition("/")[2] == "secrets.yaml" or file in knowledge.secret_files
    uses = knowledge.uses.get(key)
    return uses is not None and isinstance(value, str | int | float) and str(value) in uses
