import os
import pty
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from nearkin import cli
from nearkin.cli.search import parse_filter
from nearkin.errors import UsageError
from nearkin.settings import Settings
from nearkin.store import keys
from tests.harness.machine import free_port
from tests.harness.site import NEARKIN, ids
from tests.harness.tickets import tickets

DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture(scope="module")
def built(open_site):
    with open_site() as site:
        site.add(
            [*tickets(), {"id": "odd", "title": "[bold]zorblax[/bold] \x1b[31m vpn", "text": "zorblax\x1b]0;x\x07"}]
        )
        site.build(clusters=4)
        yield site


def test_help_imports_no_heavy_library():
    script = "import sys, nearkin.cli; print(*{'pydantic', 'sqlalchemy', 'rich', 'numpy'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout == b"\n"


def test_values_lists_a_keys_commonest_values(built):
    assert built.json("values", "queue", "--prefix", "net")["values"] == [{"value": "network", "documents": 15}]


def test_serving_never_imports_gensim():
    script = "import sys, nearkin.api.application; assert 'gensim' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_every_command_and_flag_is_documented(name):
    manual = (DOCS / "cli.md").read_text(encoding="utf-8")
    command = cli.load(name)
    parts = {name: command} | {f"{name} {sub}": part for sub, part in getattr(command, "commands", {}).items()}
    flags = {
        flag for part in parts.values() for parameter in part.params for flag in parameter.opts if flag[:2] == "--"
    }
    wanted = [*(f"nearkin {words}" for words in parts), *flags]
    assert [words for words in wanted if not re.search(rf"{words}(?![\w-])", manual)] == []


def test_every_setting_is_documented():
    manual = (DOCS / "settings.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"`NEARKIN_{name.upper()}`" not in manual] == []


def test_similar_gives_what_the_route_gives(built):
    found = built.json("similar", "vpn invoice", "-k", 3, "--filter", "queue=billing", "--exclude-id", "T-3")
    same = built.similar(text="vpn invoice", k=3, filter={"queue": "billing"}, exclude_ids=["T-3"])
    assert len(ids(found)) == 3 and found | {"took_ms": 0} == same | {"took_ms": 0}


def test_a_documents_text_reaches_the_terminal_as_text(built):
    shown = built.run("similar", "-", "--explain", stdin="zorblax").stdout
    assert "[bold]zorblax[/bold]" in shown and "\x1b" not in shown and "Confidence" in shown


def test_filter_flags_make_one_filter():
    assert parse_filter(["a=1", "a=x=y", '{"b": {"gt": 2}}']) == {"a": ["1", "x=y"], "b": {"gt": 2}}
    for wrong in (["a"], ["{"], ["a=1", '{"a": 2}']):
        with pytest.raises(UsageError):
            parse_filter(wrong)


def test_verify_reports_recall(built):
    assert built.json("verify", "--min-recall", 0.99, "--queries", 20)["recall"] == 1


def test_a_cluster_can_be_renamed(built):
    built.run("clusters", "-c", "desk", "rename", 1, "[red]First line")
    assert "[red]First line" in built.run("clusters").stdout
    assert built.json("clusters", "show", 1)["label"] == "[red]First line"


def test_builds_rollback_and_jobs(sqlite_site):
    site = sqlite_site
    site.add(tickets())
    first, second = site.build(), site.build()
    assert "paused" in site.run("rollback").stderr
    assert [(build["id"], build["active"]) for build in site.json("builds")["builds"]] == [
        (second, False),
        (first, True),
    ]
    assert "no earlier build" in site.run("rollback", status=1).stderr
    assert site.json("rollback", "--to", second)["id"] == second
    assert site.run("jobs").stdout.count("succeeded") == 2


def test_among_several_collections_a_command_asks_for_the_name(sqlite_site):
    site = sqlite_site
    site.add(tickets(1), "one")
    site.add(tickets(1), "two")
    assert "one, two" in site.run("export", status=2).stderr
    assert "one, two" in site.run("export", "-c", "three", status=1).stderr
    assert "--yes" in site.run("collections", "remove", "one", status=2).stderr
    site.run("collections", "remove", "one", "--yes")
    assert "T-0" in site.run("export").stdout


def test_a_key_is_printed_alone_and_stored_only_as_a_digest(sqlite_site):
    site = sqlite_site
    (secret,) = site.run("keys", "create", "--role", "write", "-c", "a", "-c", "b").stdout.splitlines()
    (listed,) = site.json("keys", "list")["keys"]
    assert (listed["role"], listed["collections"]) == ("write", ["a", "b"])
    assert not any(
        secret[-20:].encode() in path.read_bytes()
        for path in site.settings.data_dir.glob("nearkin.db*")
        if path.is_file()
    )
    site.run("keys", "revoke", listed["id"])
    assert keys.find(site.database, secret.encode()) is None


def test_a_flag_overrides_its_variable_and_a_bad_variable_is_named(sqlite_site):
    other = sqlite_site.folder / "other"
    sqlite_site.run("keys", "create", "--role", "read", "--data-dir", other)
    assert other.exists() and not sqlite_site.settings.data_dir.exists()
    assert "NEARKIN_WORKERS" in sqlite_site.run("serve", status=2, workers="many").stderr


def test_serve_refuses_no_auth_beyond_loopback_and_a_taken_port(sqlite_site):
    assert "loopback only" in sqlite_site.run("serve", "--no-auth", "--host", "0.0.0.0", status=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in sqlite_site.run("serve", "--port", taken.getsockname()[1], status=1).stderr


def test_a_first_serve_in_a_terminal_makes_a_key_and_shows_it(sqlite_site):
    screen, terminal = pty.openpty()
    command = [*NEARKIN, "serve", "--port", str(free_port())]
    process = subprocess.Popen(command, env=sqlite_site.environment(), stdin=terminal, stdout=terminal, stderr=terminal)
    os.close(terminal)
    try:
        with open(screen, "rb") as lines:
            secret = next(line.strip() for line in lines if b"nk_" in line)
    finally:
        process.kill()
        process.wait()
    assert keys.find(sqlite_site.database, secret).role == "admin"
