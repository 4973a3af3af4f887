"""Messages that no good editor sends get errors, and the server reads on."""

import pytest

from raw import RawServer

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, NOT_INITIALIZED = -32700, -32600, -32601, -32602, -32002
URI = "untitled:m"


def hover(server, line=0, character=4, uri=URI):
    position = {"line": line, "character": character}
    return server.ask("textDocument/hover", {"textDocument": {"uri": uri}, "position": position})


@pytest.fixture
def server(racewalk):
    """After each test it must still know its model, and end in good order."""
    with RawServer(racewalk, "--server", "local") as server:
        assert hover(server)["error"]["code"] == NOT_INITIALIZED
        server.ask("initialize", {"capabilities": {"window": "nonsense"}})
        server.open(URI, "bit flag; init { skip }")
        yield server
        assert hover(server)["result"]["contents"] == {"kind": "plaintext", "value": "bit flag"}
        assert server.ask("shutdown")["result"] is None
        assert hover(server)["error"]["code"] == INVALID_REQUEST
        server.send("exit")
        assert server.wait() == 0


@pytest.mark.parametrize(
    ("body", "id", "code"),
    [
        (b"", None, PARSE_ERROR),
        (b'{"id": 1, "method": \xff', None, PARSE_ERROR),
        (b"[" * 100_000, None, PARSE_ERROR),
        (b'["exit"]', None, INVALID_REQUEST),
        (b'{"id": 7, "method": 3}', 7, INVALID_REQUEST),
        (b'{"id": 1.5, "method": "shutdown"}', 1.5, INVALID_REQUEST),
        (b'{"id": "a", "method": "textDocument/nothing"}', "a", METHOD_NOT_FOUND),
        (b'{"id": 2, "method": "initialize"}', 2, INVALID_REQUEST),
        (b'{"id": 3, "method": "textDocument/hover", "params": []}', 3, INVALID_PARAMS),
        (
            b'{"id": 4, "method": "workspace/executeCommand", "params": {"command": "racewalk.check"}}',
            4,
            INVALID_PARAMS,
        ),
        (b'{"id": 5, "method": "racewalk/follow", "params": {"number": 1, "itinerary": "?"}}', 5, INVALID_PARAMS),
    ],
    ids=range(11),
)
def test_a_malformed_request_gets_an_error(server, body, id, code):
    server.frame(body)
    response = server.response()
    assert (response["id"], response["error"]["code"]) == (id, code)


def test_the_next_message_is_found_after_a_wrong_length(server):
    server.write(b'noise\r\n\r\nContent-Length: x\r\n\r\n{}Content-Length: 3\r\n\r\n{"id": 1}')
    assert server.response()["error"]["code"] == PARSE_ERROR


def test_where_there_is_no_name_the_answer_is_null(server):
    far = 2**32 - 1
    answers = [hover(server, line=far), hover(server, character=far), hover(server, uri="untitled:closed")]
    assert [answer["result"] for answer in answers] == [None] * 3


def test_half_of_a_surrogate_pair_does_not_lose_the_edit(server):
    text = "bit flag; init { assert(flag) } // \ud83d \udc22\ud83d\U0001f422 \\ud83d \\\ud83d"
    server.change(URI, 1, text)
    checked = server.ask("workspace/executeCommand", {"command": "racewalk.check", "arguments": [URI]})
    assert checked["result"]["verdict"] == "violated"
    [file] = server.ask("racewalk/result", {"uri": URI})["result"]["files"]
    assert file["text"].endswith("// \ufffd \ufffd\ufffd\U0001f422 \\ud83d \\\ufffd")


def test_a_malformed_notification_is_logged(server):
    server.change("untitled:closed", 1, "")
    server.send("textDocument/didOpen", {"textDocument": 3})
    messages = iter(server.receive, None)
    logs = (message["params"]["message"] for message in messages if message["method"] == "window/logMessage")
    assert "not open" in next(logs) and "didOpen" in next(logs)


def test_it_ends_when_the_editor_is_gone(racewalk):
    with RawServer(racewalk, "--server", "local") as server:
        server.ask("initialize", {"capabilities": {}})
        server.write(b"Content-Length: 99999999999999\r\n\r\n")
        server.stdin.close()
        assert server.wait() == 1
