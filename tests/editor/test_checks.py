"""The lens that checks a model, and what its result leaves in the editor."""

import asyncio
import base64
from pathlib import Path

import pytest
from lsprotocol import types

from conftest import until

EXAMPLES = Path(__file__).parents[2] / "examples"
RACE, FIXED = ((EXAMPLES / name).read_text() for name in ["tickets.pml", "tickets_fixed.pml"])
ENDLESS = "int a, b, c; active proctype p() { do :: a++ :: b++ :: c++ :: assert(a + b + c != -1) od }"


async def test_a_violation_is_on_its_line_until_the_text_changes(editor):
    model = editor.open("tickets.pml", RACE)
    assert (await model.click("Check"))["verdict"] == "violated"
    [violation] = await model.diagnostics()
    assert (violation.code, violation.range) == ("assertion", model.range("assert(tickets <= 1)"))
    steps = violation.related_information
    assert [step.message.split(",")[0] for step in steps] == [f"step {number}" for number in range(1, len(steps) + 1)]
    assert (steps[0].location, steps[-1].location.range) == (model.location("seats > 0"), violation.range)
    assert "tickets = 2 (was 1)" in steps[-2].message
    assert editor.client.messages[-1].message == "tickets.pml: violated (assert(tickets <= 1) fails)"
    assert list(await model.lenses()) == ["Check again: violated"] and editor.lens_refreshes > 0

    model.type(FIXED)
    assert await model.codes() == []
    assert (await model.click("Check"))["verdict"] == "verified"
    assert editor.client.messages[-1].type == types.MessageType.Info


async def test_a_violation_outlives_the_opening_of_a_header_but_not_its_change(editor):
    header_uri = editor.save("fail.h", "\ufeffinline fail() {\r\n  assert(false) }")
    model = editor.open("m.pml", '#include "fail.h"\ninit { fail() }')
    await model.click("Check")
    assert [found.code for found in editor.client.diagnostics[header_uri]] == ["assertion"]
    header = editor.open("fail.h", "inline fail() {\n  assert(false) }")
    assert await header.codes() == ["assertion"]
    header.type("inline fail() { skip }")
    assert await header.codes() == []


@pytest.mark.parametrize("change", ["rewritten", "removed", "shadowed"])
async def test_a_verdict_ends_with_a_change_that_the_editor_does_not_tell_of(start_editor, tmp_path, change):
    header = tmp_path / "n.h"
    header.write_text("#define N 1")
    async with start_editor("--server", "local", "-I", str(tmp_path)) as editor:
        model = editor.open("m.pml", '#include "n.h"\ninit { assert(N == 1) }')
        await model.click("Check")
        assert list(await model.lenses()) == ["Check again: verified"]
        if change == "removed":
            header.unlink()
        else:
            (header if change == "rewritten" else editor.folder / "n.h").write_text("#define N 2")
        assert list(await model.lenses()) == ["Check"]


async def test_an_analysis_finds_a_change_that_the_editor_does_not_tell_of(editor):
    editor.save("n.h", "#define N 2")
    model = editor.open("m.pml", '#include "n.h"\ninit { assert(N == 1) }')
    await model.click("Check")
    assert await model.codes() == ["assertion"]
    (editor.folder / "n.h").write_text("#define N 1")
    model.type(model.text)
    assert await model.codes() == []


async def test_a_result_says_whether_it_is_current(editor):
    ask = editor.client.protocol.send_request_async
    editor.save("n.h", "#define N 1")
    model = editor.open("m.pml", '#include "n.h"\ninit { assert(N == 1) }')
    await model.click("Check")
    result = await ask("racewalk/result", {"uri": model.uri})
    assert result.current
    for text in ["#define N 2", "#define N 1"]:
        (editor.folder / "n.h").write_text(text)
        again = await ask("racewalk/result", {"uri": model.uri, "known": result.number})
        assert again._asdict() == {"number": result.number, "current": False}


@pytest.mark.parametrize("change", ["link replaced", "folder made"])
@pytest.mark.parametrize("edited", ["model", "header"])
async def test_an_edit_counts_after_the_real_path_of_its_file_has_changed(editor, tmp_path, change, edited):
    (tmp_path / "real").mkdir()
    (editor.folder / "link").symlink_to(tmp_path / "real")
    folder = editor.folder / "link/new"
    if change == "link replaced":
        folder.symlink_to(tmp_path)
    header = editor.open("link/new/n.h", "#define N 1")
    model = editor.open("link/new/m.pml", '#include "../new/n.h"\ninit { assert(N == 1) }')
    await model.outline()
    folder.unlink(missing_ok=True)
    folder.mkdir()
    assert (await model.click("Check"))["verdict"] == "verified"
    assert list(await model.lenses()) == ["Check again: verified"]
    buffer = model if edited == "model" else header
    buffer.type(buffer.text.replace("1", "2"))
    assert list(await model.lenses()) == ["Check"]
    assert (await model.click("Check"))["verdict"] == "violated"


async def test_a_claim_has_a_lens_of_its_own(editor):
    text = "bit b; active proctype P() { do :: b = 0 od }\nltl rises { <> b }\n/* racewalk: reachable b == 1 */"
    model = editor.open("m.pml", text)
    await model.click("Check rises")
    [lasso] = await model.diagnostics()
    assert lasso.range.start.line == 1 and "(in the cycle)" in lasso.related_information[-1].message
    assert list(await model.lenses()) == ["Check", "Check rises again: violated"]
    await model.click("Check")
    assert model.range("reachable b == 1") in [found.range for found in await model.diagnostics()]


async def test_an_included_file_has_a_lens_if_it_is_a_whole_model(editor):
    model, part = editor.open("tickets.pml", RACE), editor.open("part.pml", "ltl few { [] tickets < 3 }")
    whole = editor.open("all.pml", '#include "tickets.pml"\n#include "part.pml"')
    assert (list(await whole.lenses()), await part.lenses()) == (["Check"], {})
    await model.click("Check")
    assert await model.codes() == ["assertion"]


async def test_a_notice_makes_no_link_of_a_name(editor):
    await editor.open("[a](command:b).pml", FIXED).click("Check")
    assert editor.client.messages[-1].message.startswith("[a] (command:b).pml: verified")


async def test_what_no_run_reaches_is_dimmed(editor):
    model = editor.open("m.pml", "bit b; init { if :: b -> assert(b) :: else fi }")
    await model.click("Check")
    [assertion] = [found for found in await model.diagnostics() if found.range == model.range("assert(b)")]
    assert assertion.severity == types.DiagnosticSeverity.Warning
    assert list(assertion.tags) == [types.DiagnosticTag.Unnecessary]


async def test_a_rejected_model_has_each_error_once(editor):
    model = editor.open("m.pml", "init { x++ }")
    assert (await model.click("Check"))["verdict"] == "rejected"
    assert await model.codes() == ["undeclared_name"]


@pytest.mark.parametrize("way", ["lens", "progress", "edit"])
async def test_a_long_check_shows_progress_and_can_be_cancelled(editor, way):
    model = editor.open("m.pml", ENDLESS)
    check = asyncio.create_task(model.click("Check"))
    [(token, reports)] = await until(lambda: list(editor.client.progress_reports.items()))
    await until(lambda: any("states" in (report.message or "") for report in reports))
    assert reports[0].cancellable and "int a" in (await model.hover("a++")).contents.value
    if way == "lens":
        await model.click("Cancel the check")
    elif way == "progress":
        editor.client.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
    else:
        model.type(ENDLESS + "\nbit b2")
    cancelled = {"verdict": "incomplete", "summary": "m.pml: incomplete (the search was cancelled)", "runs": 0}
    assert await check == (None if way == "edit" else cancelled)
    assert (reports[-1].kind, reports[-1].message) == ("end", "incomplete")


async def test_a_trace_view_gets_the_result_and_other_runs(editor):
    ask = editor.client.protocol.send_request_async
    model = editor.open("tickets.pml", RACE)
    assert await ask("racewalk/result", {"uri": model.uri}) is None
    await model.click("Check")
    model.type("")
    result = await ask("racewalk/result", {"uri": model.uri})
    assert [(file.uri, file.text) for file in result.files] == [(model.uri, RACE)]
    assert b"assert(tickets <= 1)" in base64.b64decode(result.parts)
    # An empty itinerary is the run of no steps, whose moves are the first statements.
    moves = base64.b64decode((await ask("racewalk/follow", {"number": result.number, "itinerary": ""})).parts)
    assert b"seats > 0" in moves and b"tickets + 1" not in moves
