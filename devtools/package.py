"""Builds the zip that HACS and the Marketplace download, and a wheel."""

import argparse
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from .paths import DOMAIN, INTEGRATION, ROOT


def build_zip(folder: Path) -> Path:
    """The manifest sits at the zip's root, because it is unpacked into the integration's folder."""
    path = folder / f"{DOMAIN}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        # The wheel's list of files, so that the two packages cannot differ.
        for file in WheelBuilder(str(ROOT)).recurse_selected_project_files():
            archive.write(file.path, Path(file.path).relative_to(INTEGRATION))
        archive.write(ROOT / "LICENSE", "LICENSE")
    return path


def build_wheel(folder: Path) -> Path:
    """Build the wheel that pyproject.toml describes."""
    return Path(next(WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])))


def main() -> None:
    """Build both, and print their paths."""
    parser = argparse.ArgumentParser(prog="scripts/package", description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist/")
    folder = parser.parse_args().out
    folder.mkdir(parents=True, exist_ok=True)
    print(build_zip(folder))
    print(build_wheel(folder))


if __name__ == "__main__":
    main()
