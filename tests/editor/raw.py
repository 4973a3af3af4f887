"""A daemon, and a language server that is spoken to with no client library in between."""

import contextlib
import json
import subprocess
from pathlib import Path


@contextlib.contextmanager
def daemon(racewalk, data, *options, address="127.0.0.1:0"):
    """Gives the options with which a client reaches it."""
    command = [racewalk, "serve", "--data", data, "--listen", address, "--log", "error", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            yield ["--server", url, "--token", Path(data, "admin.token").read_text().strip()]
        finally:
            process.terminate()


class RawServer(subprocess.Popen):
    def __init__(self, racewalk, *options):
        super().__init__([racewalk, "lsp", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def write(self, data):
        self.stdin.write(data)
        self.stdin.flush()

    def frame(self, body):
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def send(self, method, params=None, **fields):
        self.frame(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode())

    def receive(self):
        length = int(self.stdout.readline().split(b":")[1])
        self.stdout.readline()
        return json.loads(self.stdout.read(length))

    def ask(self, method, params=None, id=1):
        self.send(method, params, id=id)
        return self.response()

    def response(self):
        return next(message for message in iter(self.receive, None) if "method" not in message)

    def open(self, uri, text):
        document = {"uri": uri, "languageId": "promela", "version": 0, "text": text}
        self.send("textDocument/didOpen", {"textDocument": document})

    def change(self, uri, version, text):
        document = {"uri": uri, "version": version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
