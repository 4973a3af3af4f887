"""Diagnostics follow the text, in the editor's buffers and on the disk."""

import pytest
from lsprotocol import types

from conftest import Buffer


async def test_an_error_comes_and_goes_as_one_types(editor):
    model = editor.open("m.pml", "byte total\ninit { totl++ }")
    [error] = await model.diagnostics()
    assert (error.code, error.severity) == ("undeclared_name", types.DiagnosticSeverity.Error)
    assert (error.range, error.message) == (model.range("totl"), "`totl` is not declared\nhelp: did you mean `total`?")
    model.type("byte total\ninit { total++ }")
    assert await model.diagnostics() == []


async def test_only_the_last_of_many_edits_counts(editor):
    model = editor.open("m.pml", "")
    for number in range(200):
        model.type(f"init {{ name{number}++ }}")
    [error] = await model.diagnostics()
    assert "`name199`" in error.message


@pytest.mark.parametrize("start", ["", "\ufeff", "\ufeffbit b\r\n\r\n", "// 😀\n"])
async def test_positions_count_utf16_units(editor, start):
    model = editor.open("é m.pml", start + 'byte /* 😀😀 */ seats;\tinit { printf("在😀"); seats = sold }\r\n')
    [error] = await model.diagnostics()
    assert error.range == model.range("sold")
    assert await model.definitions("seats", after="printf") == [model.location("seats")]


async def test_a_buffer_that_is_no_file(editor):
    model = Buffer(editor.client, "untitled:Untitled-1", "bit on; init { on = off }")
    assert await model.codes() == ["undeclared_name"]
    assert await model.definitions("on", after="init") == [model.location("on")]


async def test_an_open_header_stands_in_for_its_file(editor):
    editor.save("lib/sizes.h", "byte seats")
    model = editor.open("m.pml", '#define N 2\n#include "lib/../lib/sizes.h"\ninit { seats++ }')
    assert await model.codes() == []
    # It uses a macro of its includer's, so it has errors only on its own.
    header = editor.open("lib/sizes.h", "byte chairs = N")
    assert (await model.codes(), await header.codes()) == (["undeclared_name"], [])
    header.type("byte seats = N")
    assert await model.codes() == []
    header.type("byte chairs")
    assert await model.codes() == ["undeclared_name"]
    header.close()
    assert await model.codes() == []


async def test_a_header_alone_needs_no_process(editor):
    header = editor.open("sizes.h", "byte seats")
    assert (await header.codes(), await header.lenses()) == ([], {})


async def test_a_header_that_the_editor_takes_for_c_counts_only_in_a_model(editor):
    header = editor.open("sizes.h", "byte seats = sold", language="c")
    assert (await header.codes(), await header.outline()) == ([], None)
    model = editor.open("m.pml", '#include "sizes.h"\ninit { seats++ }')
    assert (await model.codes(), await header.codes()) == (["included"], ["undeclared_name"])
    header.type("byte seats")
    assert (await model.codes(), await header.codes()) == ([], [])


async def test_an_error_in_a_closed_file_shows_there_and_at_its_include(editor):
    model = editor.open("m.pml", 'init { skip }\n#include "outer.h"')
    assert await model.codes() == ["missing_file"]
    inner = editor.save("inner.h", "\ufeff/* 😀 */ byte x = y\r\n")
    editor.save("outer.h", '#include "inner.h"')
    [pointer] = await model.diagnostics()
    [error] = editor.client.diagnostics[inner]
    assert error.range == types.Range(types.Position(0, 18), types.Position(0, 19))
    assert pointer.range == model.range('"outer.h"')
    assert pointer.related_information[0].location == types.Location(inner, error.range)
    model.close()
    await model.outline()
    assert not editor.client.diagnostics[inner] and not editor.client.diagnostics[model.uri]


async def test_a_link_leads_to_the_open_file(editor):
    editor.save("real/sizes.h", "byte seats")
    (editor.folder / "link").symlink_to(editor.folder / "real")
    model = editor.open("m.pml", '#include "link/sizes.h"\ninit { chairs++ }')
    header = editor.open("real/sizes.h", "byte chairs")
    assert await model.codes() == []
    assert await model.definitions("chairs") == [header.location("chairs")]


async def test_files_that_include_each_other_still_have_diagnostics(editor):
    one, other = editor.open("a.pml", '#include "b.pml"'), editor.open("b.pml", '#include "a.pml"')
    assert "limit" in await one.codes() + await other.codes()


async def test_options_apply_to_every_model(start_editor, tmp_path):
    (tmp_path / "sizes.h").write_text("byte seats[N]")
    async with start_editor("--server", "local", "-DN=2", "-DBAD=oops", "-I", str(tmp_path)) as editor:
        model = editor.open("m.pml", "#include <sizes.h>\ninit { seats[1] = BAD }")
        [error] = await model.diagnostics()
        assert error.range == model.range("BAD") and "#define BAD oops" in error.message
