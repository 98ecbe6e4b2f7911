"""The build backend: maturin builds the extension, and this adds hone's commands to its wheel.

The setting `profile=NAME` builds both with that Cargo profile.
"""

import json
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import maturin

Settings = Mapping[str, str] | None

# The wrappers need Linux.
COMMANDS = ["hone", "hone-prove"] + (["hone-cc", "hone-cxx", "cargo-hone"] if sys.platform == "linux" else [])
SCRIPTS = Path("target/wheel-data/scripts")


def _empty_scripts() -> None:
    shutil.rmtree(SCRIPTS, ignore_errors=True)
    SCRIPTS.mkdir(parents=True)


def _build_commands(profile: str) -> None:
    command = ["cargo", "build", "--locked", "--workspace", f"--profile={profile}"]
    command += ["--message-format=json-render-diagnostics", *(f"--bin={name}" for name in COMMANDS)]
    messages = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    for line in messages.splitlines():
        if executable := json.loads(line).get("executable"):
            shutil.copy(executable, SCRIPTS)


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    settings = dict(config_settings or {})
    profile = settings.pop("profile", None)
    _empty_scripts()
    _build_commands(profile or "release")
    if profile:
        settings["maturin.build-args"] = f"{settings.get('maturin.build-args', '')} --profile={profile}"
    return str(maturin.build_wheel(wheel_directory, settings, metadata_directory))


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    _empty_scripts()
    return str(maturin.prepare_metadata_for_build_wheel(metadata_directory, config_settings))


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    _empty_scripts()
    return str(maturin.build_sdist(sdist_directory, config_settings))
