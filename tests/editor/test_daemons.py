"""Daemons that are down, that limit their callers, or that are left with a job."""

import asyncio
import json
import subprocess

import pytest
from pygls.exceptions import JsonRpcException

from conftest import until
from raw import daemon
from test_checks import ENDLESS


async def test_an_unreachable_daemon_is_named_until_it_is_back(racewalk, start_editor, tmp_path):
    with daemon(racewalk, tmp_path / "data") as options:
        address = options[1].removeprefix("http://")
    async with start_editor(*options) as editor:
        model = editor.open("m.pml", "init { x++ }")
        [warning] = await model.diagnostics()
        assert warning.code == "not_analyzed" and address in warning.message
        with pytest.raises(JsonRpcException, match="cannot reach the server"):
            await model.click("Check")
        for name in "yz":
            with daemon(racewalk, tmp_path / "data", address=address):
                await until(lambda: editor.client.diagnostics[model.uri][0].code == "undeclared_name")
            model.type(f"init {{ {name}++ }}")
            assert await model.codes() == ["not_analyzed"]


async def test_a_wrong_token_is_named(start_editor, shared_daemon):
    async with start_editor(*shared_daemon[:-1], "wrong") as editor:
        [warning] = await editor.open("m.pml", "init { skip }").diagnostics()
        assert "token" in warning.message


async def test_a_rate_limit_only_delays_diagnostics(racewalk, start_editor, tmp_path):
    with daemon(racewalk, tmp_path / "data", "--user-rate", "1") as options:
        async with start_editor(*options) as editor:
            model = editor.open("m.pml", "")
            # Ten calls may come at once.
            for number in range(12):
                model.type(f"init {{ name{number}++ }}")
                [error] = await model.diagnostics()
                assert f"`name{number}`" in error.message


async def test_no_job_outlives_the_editor(racewalk, start_editor, shared_daemon):
    def states():
        listing = subprocess.run([racewalk, "jobs", "--json", *shared_daemon], capture_output=True, check=True)
        return [job["state"] for job in json.loads(listing.stdout)["jobs"]]

    async with start_editor(*shared_daemon) as editor:
        check = asyncio.create_task(editor.open("m.pml", ENDLESS).click("Check"))
        await until(lambda: "running" in states())
    check.cancel()
    await until(lambda: not {"running", "queued"} & set(states()))
