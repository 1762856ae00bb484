"""As much of a language client as it takes to time an edit."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from .harness import Command

LONGEST_SESSION = 600  # seconds, after which a server that does not answer is ended


class Editor:
    def __init__(self, server: Command, root: Path, env: dict[str, str]):
        self.server = subprocess.Popen(server, cwd=root, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.watchdog = threading.Timer(LONGEST_SESSION, self.server.kill)
        self.watchdog.daemon = True
        self.watchdog.start()
        self.version = 1
        folders = [{"uri": root.as_uri(), "name": root.name}]
        capabilities = {"textDocument": {"publishDiagnostics": {"versionSupport": True}}}
        params = {"processId": None, "rootUri": root.as_uri(), "workspaceFolders": folders, "capabilities": capabilities}
        self.send({"id": 0, "method": "initialize", "params": params})
        self.wait_for(lambda message: "method" not in message)
        self.send({"method": "initialized", "params": {}})

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, *_: object) -> None:
        self.watchdog.cancel()
        self.server.kill()
        self.server.wait()

    def open(self, file: Path, text: str) -> None:
        document = {"uri": file.as_uri(), "languageId": "", "version": self.version, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        self.wait_for_diagnostics(file)

    def change(self, file: Path, text: str) -> float:
        """Return the seconds until the diagnostics of the new text arrive."""
        self.version += 1
        params = {"textDocument": {"uri": file.as_uri(), "version": self.version}, "contentChanges": [{"text": text}]}
        start = time.perf_counter()
        self.send({"method": "textDocument/didChange", "params": params})
        self.wait_for_diagnostics(file)
        return time.perf_counter() - start

    def wait_for_diagnostics(self, file: Path) -> None:
        def is_current(message: dict) -> bool:
            if message.get("method") != "textDocument/publishDiagnostics":
                return False
            return message["params"]["uri"] == file.as_uri() and message["params"].get("version") == self.version

        self.wait_for(is_current)

    def wait_for(self, wanted: Callable[[dict], bool]) -> None:
        while not wanted(message := self.receive()):
            if "id" in message and "method" in message:
                self.send({"id": message["id"], "result": None})

    def send(self, message: dict) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> dict:
        assert self.server.stdout
        length = 0
        while header := self.server.stdout.readline().strip():
            if header.lower().startswith(b"content-length:"):
                length = int(header.split(b":")[1])
        if not length:
            sys.exit("audit lsp ended before it answered; leave out the editor with --only")
        return json.loads(self.server.stdout.read(length))
