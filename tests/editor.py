"""The language server behind pytest-lsp's client. A `¦` in a text marks a place."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

import pytest_lsp
from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from harness import COMMAND_SECONDS, EXECUTABLE


def position_of(text):
    *lines, last = text.partition("¦")[0].split("\n")
    return types.Position(len(lines), len(last.encode("utf-16-le")) // 2)


class Editor:
    def __init__(self, project, client):
        self.project, self.client, self.texts, self.version = project, client, {}, 0

    def uri(self, path):
        return (self.project.root / path).as_uri()

    def path(self, uri):
        return str(Path(to_fs_path(uri)).relative_to(self.project.root))

    def text(self, path):
        file = self.project.root / path
        return self.texts[path] if path in self.texts else file.read_bytes().decode("utf-8-sig")

    def type(self, path, text=None):
        """Opens or changes a buffer, and saves nothing."""
        text, uri = (self.text(path) if text is None else text).replace("¦", ""), self.uri(path)
        self.version += 1
        if path in self.texts:
            named = types.VersionedTextDocumentIdentifier(version=self.version, uri=uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(named, [change]))
        else:
            item = types.TextDocumentItem(uri, "sql", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[path] = text

    def saved(self, path):
        named = types.TextDocumentIdentifier(self.uri(path))
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(named))

    def span(self, path, where):
        document = TextDocument(self.uri(path), self.text(path))
        return tuple(map(document.offset_at_position, (where.start, where.end)))

    def covered(self, uri, where):
        start, end = self.span(self.path(uri), where)
        return self.text(self.path(uri))[start:end]

    def underlined(self):
        return {
            self.path(uri): [self.covered(uri, each.range) for each in found]
            for uri, found in self.client.diagnostics.items()
            if found
        }

    async def await_underlined(self, expected):
        """Gives all of the messages."""
        __tracebackhide__ = True
        for _ in range(COMMAND_SECONDS * 10):
            await asyncio.sleep(0.05)
            if self.client.diagnostics and self.underlined() == expected:
                break
        assert self.underlined() == expected, self.client.diagnostics
        return "\n".join(d.message for found in self.client.diagnostics.values() for d in found)

    async def ask(self, method, path, marked, **more):
        """`marked` is a piece of the file's text."""
        text = self.text(path)
        before = text[: text.index(marked.replace("¦", ""))]
        place = {
            "text_document": types.TextDocumentIdentifier(self.uri(path)),
            "position": position_of(before + marked),
        }
        parameters = getattr(types, f"{method.title().removesuffix('s')}Params")(**place, **more)
        return await getattr(self.client, f"text_document_{method}_async")(parameters)

    def shown(self, location):
        line = location.range.start.line + 1
        return f"{self.path(location.uri)}:{line} {self.covered(location.uri, location.range)}"

    async def definition(self, path, marked):
        found = await self.ask("definition", path, marked)
        return found and self.shown(found)

    async def references(self, path, marked):
        found = await self.ask("references", path, marked, context=types.ReferenceContext(False))
        return sorted(map(self.shown, found))

    async def hover(self, path, marked):
        found = await self.ask("hover", path, marked)
        return found.contents.value if found else ""

    async def offers(self, path, text):
        self.type(path, text)
        return {item.label: item for item in await self.ask("completion", path, text)}

    async def rename(self, path, marked, name):
        """Applies the edit, and saves every buffer."""
        edit = await self.ask("rename", path, marked, new_name=name)
        for open_path, text in self.texts.items():
            self.project.write(open_path, text.encode())
        self.texts = {}
        for change in edit.document_changes:
            if isinstance(change, types.RenameFile):
                Path(to_fs_path(change.old_uri)).rename(to_fs_path(change.new_uri))
                continue
            edited = self.path(change.text_document.uri)
            text = self.text(edited)
            for each in reversed(change.edits):
                start, end = self.span(edited, each.range)
                text = text[:start] + each.new_text + text[end:]
            self.project.write(edited, text.encode())


@asynccontextmanager
async def editing(project, folder=None):
    client = pytest_lsp.make_test_lsp_client()
    client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda _: None)
    await client.start_io(str(EXECUTABLE), "lsp", env=project.env, cwd="/")
    try:
        await client.initialize_session(
            types.InitializeParams(
                capabilities=pytest_lsp.client_capabilities("visual-studio-code"),
                root_uri=(folder or project.root).as_uri(),
            )
        )
        yield Editor(project, client)
    finally:
        await asyncio.wait_for(client.shutdown_session(), COMMAND_SECONDS)
        await client.stop()
    assert client._server.returncode == 0
