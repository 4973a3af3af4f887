"""Hover, definition, references, completion and outline."""

from lsprotocol import types

MODEL = """\
#include "seat.h"
mtype:state = { free, taken }
/* Every seat of the hall. */
Seat hall[ROWS]

inline book(seat) { seat.owner = _pid }

active [2] proctype Kiosk() {
  byte row
again:
  book(hall[row])
  goto again
}
ltl busy { []<> Kiosk[0]@again }
"""
HEADER = "#define ROWS 2\ntypedef Seat { byte owner; bit paid }\n"


def open_both(editor):
    return editor.open("hall.pml", MODEL), editor.open("seat.h", HEADER)


async def test_hover_shows_the_declaration_and_its_comment(editor):
    model, _ = open_both(editor)
    hover = await model.hover("hall", after="book(seat)")
    assert hover.contents.value == "```promela\nSeat hall[ROWS]\n```\n```text\nEvery seat of the hall.\n```"
    assert hover.range == model.range("hall", after="book(seat)")
    assert "byte owner\n```\n```text\nIn Seat." in (await model.hover("owner")).contents.value
    assert await model.hover("Every") is None


async def test_a_comment_cannot_leave_its_fence(editor):
    comment = "```\n[a](command:b) <img src=c>\n````"
    hover = await editor.open("m.pml", f"/* {comment} */\nbit flag").hover("flag")
    assert hover.contents.value.endswith(f"\n`````text\n{comment}\n`````")


async def test_definitions(editor):
    model, header = open_both(editor)
    assert await model.definitions("ROWS") == [header.location("ROWS")]
    assert await model.definitions("owner") == [header.location("owner")]
    assert await model.definitions("again", after="@") == [model.location("again")]
    assert await model.definitions("seat.h") == [header.location("")]
    assert await model.definitions("_pid") == []


async def test_references_are_found_in_every_open_model(editor):
    model, header = open_both(editor)
    other = editor.open("other.pml", '#include "seat.h"\nSeat one; byte owner; init { one.owner = owner }')
    await model.outline(), await other.outline()
    uses = [model.location("owner"), other.location("owner", after="one.")]
    assert await header.references("owner") == uses
    assert await model.references("owner", with_declaration=True) == [*uses, header.location("owner")]
    params = types.DocumentHighlightParams(model.id, model.range("row").start)
    highlights = await editor.client.text_document_document_highlight_async(params)
    assert [found.range for found in highlights] == [model.range("row"), model.range("row", after="again")]


async def test_completion_in_text_that_does_not_parse(editor):
    model, _ = open_both(editor)
    model.type(MODEL.replace("  goto again", "  if ::\n  hall[1].\n  Kiosk[0]@\n  ro"))
    assert await model.completions("hall[1].", trigger=".") == ["owner", "paid"]
    assert await model.completions("  Kiosk[0]@", trigger="@") == ["again"]
    assert await model.completions("if ::", trigger=":") == []
    names = await model.completions("@\n  ro")
    assert names[0] == "row" and {"hall", "book", "ROWS", "taken", "atomic"} < set(names)
    assert not {"seat", "owner", "again"} & set(names)


async def test_the_outline_is_a_tree_of_one_file(editor):
    def tree(symbols):
        return [(symbol.name, *tree(symbol.children or [])) for symbol in symbols]

    model, header = open_both(editor)
    expected = [("state", ("free",), ("taken",)), ("hall",), ("book",), ("Kiosk", ("row",), ("again",)), ("busy",)]
    assert tree(await model.outline()) == expected
    assert tree(await header.outline()) == [("ROWS",), ("Seat", ("owner",), ("paid",))]
