"""An editor, made of pytest-lsp's client with the capabilities of VS Code."""

import asyncio
import contextlib
import itertools
import os

import pytest
import pytest_lsp
from lsprotocol import types

from raw import daemon

PATIENCE_SECONDS = 60


async def until(condition):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (value := condition()):
            await asyncio.sleep(0.01)
    return value


class Buffer:
    def __init__(self, client, uri, text, language="promela"):
        self.client, self.uri, self.text, self.versions = client, uri, text, itertools.count(1)
        self.id = types.TextDocumentIdentifier(uri)
        client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, language, 0, text)))

    def type(self, text):
        self.text = text
        document = types.VersionedTextDocumentIdentifier(version=next(self.versions), uri=self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def position(self, offset):
        lines = self.text[:offset].split("\n")
        return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)

    def range(self, word, after=""):
        """Of the first `word` that follows `after`."""
        start = self.text.index(word, self.text.index(after) + len(after))
        return types.Range(self.position(start), self.position(start + len(word)))

    def location(self, word, after=""):
        return types.Location(self.uri, self.range(word, after))

    async def outline(self):
        return await self.client.text_document_document_symbol_async(types.DocumentSymbolParams(self.id))

    async def diagnostics(self):
        """The outline is answered only after the present text has been analysed."""
        await self.outline()
        return list(self.client.diagnostics.get(self.uri, []))

    async def codes(self):
        return [diagnostic.code for diagnostic in await self.diagnostics()]

    async def hover(self, word, after=""):
        return await self.client.text_document_hover_async(types.HoverParams(self.id, self.range(word, after).start))

    async def definitions(self, word, after=""):
        params = types.DefinitionParams(self.id, self.range(word, after).start)
        return list(await self.client.text_document_definition_async(params) or [])

    async def references(self, word, with_declaration=False):
        params = types.ReferenceParams(types.ReferenceContext(with_declaration), self.id, self.range(word).start)
        return list(await self.client.text_document_references_async(params))

    async def completions(self, behind, trigger=None):
        context = trigger and types.CompletionContext(types.CompletionTriggerKind.TriggerCharacter, trigger)
        params = types.CompletionParams(self.id, self.range(behind).end, context)
        items = await self.client.text_document_completion_async(params)
        return [item.label for item in sorted(items, key=lambda item: item.sort_text)]

    async def lenses(self):
        lenses = await self.client.text_document_code_lens_async(types.CodeLensParams(self.id))
        return {lens.command.title: lens.command for lens in lenses or []}

    async def click(self, title):
        command = (await self.lenses())[title]
        params = types.ExecuteCommandParams(command.command, command.arguments)
        return await self.client.workspace_execute_command_async(params)


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.lens_refreshes = client, folder, 0

        @client.feature(types.WORKSPACE_CODE_LENS_REFRESH)
        def refresh_lenses(*_):
            self.lens_refreshes += 1

        @client.feature(types.CLIENT_REGISTER_CAPABILITY)
        def register(*_):
            pass

    def open(self, name, text, language="promela"):
        return Buffer(self.client, (self.folder / name).as_uri(), text, language)

    def save(self, name, text):
        """Writes a file behind the editor's back."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        change = types.FileEvent(path.as_uri(), types.FileChangeType.Changed)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([change]))
        return path.as_uri()


@pytest.fixture(scope="session")
def racewalk():
    return os.environ["RACEWALK_BIN"]


@pytest.fixture
def start_editor(racewalk, tmp_path):
    @contextlib.asynccontextmanager
    async def start(*options):
        folder = tmp_path / "my models 在庫 #1"
        folder.mkdir(exist_ok=True)
        editor = Editor(pytest_lsp.make_test_lsp_client(), folder)
        await editor.client.start_io(racewalk, "lsp", *options)
        capabilities = pytest_lsp.client_capabilities("visual-studio-code")
        await editor.client.initialize_session(types.InitializeParams(capabilities))
        try:
            yield editor
        finally:
            await editor.client.shutdown_session()
            await editor.client.stop()
        assert editor.client.error is None

    return start


@pytest.fixture(scope="session")
def shared_daemon(racewalk, tmp_path_factory):
    with daemon(racewalk, tmp_path_factory.mktemp("data")) as options:
        yield options


@pytest.fixture(params=["alone", "against a daemon"])
async def editor(request, start_editor, shared_daemon):
    async with start_editor(*(["--server", "local"] if request.param == "alone" else shared_daemon)) as editor:
        yield editor
