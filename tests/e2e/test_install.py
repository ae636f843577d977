"""Each way of installing gives a working integration, away from the checkout."""

import shutil
import subprocess
import zipfile

import pytest

from devtools.client import call_tool
from devtools.package import build_wheel, build_zip
from devtools.paths import DOMAIN, ROOT
from devtools.process import Release


def run(*command, **options):
    subprocess.run(command, check=True, **options)


def pip_install(folder, requirement):
    """Return an environment that adds `requirement` to the Home Assistant under test."""
    base, venv = Release.selected(), folder / "venv"
    run(base.python, "-m", "venv", "--without-pip", venv)
    packages = next(venv.glob("lib/*/site-packages"))
    (packages / "home-assistant.pth").write_text(str(base.source.parent))
    python = venv / "bin" / "python"
    run(
        python,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-index",
        "--no-build-isolation",
        requirement,
        cwd=folder,
    )
    return Release.of(python)


def git_url(folder):
    """Return a repository of the work tree as it is now, so that uncommitted work is tested too."""
    clone = folder / "repository"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "node_modules", "__pycache__"))
    git = ("git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run(*git, "init", "--quiet")
    run(*git, "add", ".")
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--message", "Test")
    return f"git+{clone.as_uri()}"


async def assert_does_its_job(home):
    # The light comes from a custom integration in the config folder, which must still load.
    found = await call_tool(home, "search_entities", query="kitchen ceiling")
    assert "light.kitchen_ceiling | Kitchen Ceiling | on" in found.text
    # Templates run in a second process, which must find the installed code by itself.
    template = "{{ states('sensor.kitchen_temperature') | float * 2 }}"
    assert "42.8" in (await call_tool(home, "render_template", templates=[template])).text
    await home.action(f"{DOMAIN}.generate_context")
    assert "Porch light on motion" in (home.config_dir / "ha-ai-context.md").read_text()
    words = await home.ws(
        "frontend/get_translations", language="en", category="services", integration=[DOMAIN]
    )
    assert f"component.{DOMAIN}.services.generate_context.name" in words["resources"]


async def test_it_works_from_the_zip(private_ha, tmp_path):
    def unpack(config_dir):
        with zipfile.ZipFile(build_zip(tmp_path)) as archive:
            archive.extractall(config_dir / "custom_components" / DOMAIN)

    await assert_does_its_job(await private_ha(install=unpack))


@pytest.mark.parametrize("source", [build_wheel, git_url], ids=["wheel", "git URL"])
async def test_it_works_installed_by_pip(private_ha, tmp_path, source):
    release = pip_install(tmp_path, source(tmp_path))
    home = await private_ha(release=release, install=lambda config_dir: None)
    assert not (home.config_dir / "custom_components" / DOMAIN).exists()
    await assert_does_its_job(home)
