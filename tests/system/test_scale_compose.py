"""The compose file for several machines, as Compose itself reads it. Nothing here starts a container."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from nearkin.settings import PREFIX, Settings
from tests.harness.machine import require

FILE = Path(__file__).parents[2] / "docker-compose.scale.yml"
SECRETS = {"POSTGRES_PASSWORD": "one", "S3_SECRET_KEY": "two", "QDRANT_API_KEY": "three"}


def read(secrets, file=FILE):
    compose = require(shutil.which("docker-compose"), "docker-compose")
    command = [compose, "--env-file", os.devnull, "-f", file, "--profile", "jobs", "config", "--format", "json"]
    return subprocess.run(command, env=secrets, capture_output=True, text=True)


def test_its_settings_are_valid_and_only_the_balancer_is_published_on_loopback():
    services = json.loads(read(SECRETS).stdout)["services"]
    for name in ("api", "worker"):
        variables = services[name]["environment"].items()
        given = {key.removeprefix(PREFIX).lower(): value for key, value in variables if key.startswith(PREFIX)}
        assert Settings(**given).engines.qdrant.api_key == "three"
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", ())]
    assert published == [("balancer", "127.0.0.1")]


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(missing):
    done = read({name: value for name, value in SECRETS.items() if name != missing})
    assert done.returncode and f"set {missing} in .env" in done.stderr


@pytest.mark.parametrize("file", [FILE, FILE.with_name("docker-compose.yml")], ids=lambda path: path.name)
def test_the_image_is_built_once_and_runs_read_only_under_the_chosen_user(file):
    services = json.loads(read(SECRETS | {"NEARKIN_USER": "4242"}, file).stdout)["services"]
    ours = {name: service for name, service in services.items() if service["image"].startswith("nearkin:")}
    assert [name for name, service in ours.items() if "build" in service] == ["api"] and len(ours) > 1
    assert {(service["user"], service["read_only"]) for service in ours.values()} == {("4242", True)}
