"""Imports a project's own modules. Each load has its own importer, with its own modules.

Python's machinery keeps one module to a name, and trusts bytecode that is under a second old.
Here two folders may each hold a `_helpers.py`, an edit is always seen, and a function from an
earlier load goes on importing the code that it was loaded with.
"""

import builtins
import importlib
import os
import sys
import threading
from collections.abc import Mapping, Sequence
from importlib import machinery
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any

from interlace._origins import is_project_file, model_folders
from interlace._syntax import SourceFile


def _code_at(stem: str) -> str | None:
    return next(filter(os.path.isfile, (os.path.join(stem, "__init__.py"), f"{stem}.py")), None)


def _module_at(stem: str) -> str | None:
    return _code_at(stem) or (stem if os.path.isdir(stem) else None)


def _is_ours(module: object) -> bool:
    attributes = getattr(module, "__dict__", {})
    if file := attributes.get("__file__"):
        return isinstance(file, str) and is_project_file(file)
    return isinstance(attributes.get("__loader__"), _Loader)


def _is_installed(name: str) -> bool:
    """An installed package comes first, so that models/stripe.py can `import stripe`."""
    if name in sys.stdlib_module_names or name == "interlace":
        return True
    for finder in sys.meta_path:
        if spec := finder.find_spec(name, None):
            places = [spec.origin] if spec.origin else spec.submodule_search_locations or ()
            return not all(map(is_project_file, places))
    return False


class _Loader(machinery.SourceFileLoader):
    """Serves imports that bypass the statement, such as `importlib.import_module`."""

    def exec_module(self, module: ModuleType) -> None:
        assert Importer.latest is not None
        sys.modules[self.name] = Importer.latest.module(self.path)


def _folder_finder(folder: str) -> machinery.FileFinder:
    if not is_project_file(os.path.join(folder, "")):
        raise ImportError
    compiled = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES)
    return machinery.FileFinder(folder, compiled, (_Loader, [".py"]))


class Importer:
    latest: "Importer | None" = None

    def __init__(self, root: str) -> None:
        self.root = root
        self.sources: dict[str, SourceFile] = {}
        self._modules: dict[str, ModuleType] = {}  # by file, or by folder for a bare package
        self._locks: dict[str, threading.RLock] = {}
        self._found: dict[tuple[str, str], str | None] = {}
        self._builtins = {**vars(builtins), "__import__": self._import}
        self._take_over()

    def _take_over(self) -> None:
        if Importer.latest is None:
            sys.path.append(os.getcwd())
            sys.path_hooks.insert(0, _folder_finder)
            sys.path_importer_cache.pop(os.getcwd(), None)
        else:
            for name, module in list(sys.modules.items()):
                if _is_ours(module):
                    del sys.modules[name]
            importlib.invalidate_caches()
        Importer.latest = self

    def source(self, path: str) -> SourceFile:
        if path not in self.sources:
            self.sources[path] = SourceFile(path)
        return self.sources[path]

    def locate(self, name: str, importing_file: str, level: int = 0) -> list[str]:
        """The path of each part of a dotted name that is the project's; none if it is not."""
        parts = name.split(".") if name else []
        if level:
            folder = os.path.normpath(os.path.join(importing_file, *[os.pardir] * level))
            paths = [self._package(folder)]
        elif parts and (first := self._find(parts.pop(0), importing_file)):
            paths = [first]
        else:
            return []
        for part in parts:
            if not (child := self.child(paths[-1], part)):
                break
            paths.append(child)
        return paths

    def child(self, package: str, name: str) -> str | None:
        folder = package.removesuffix(f"{os.sep}__init__.py")
        return _module_at(os.path.join(folder, name))

    def module(self, path: str) -> ModuleType:
        stem = path.removesuffix(f"{os.sep}__init__.py").removesuffix(".py")
        folder, leaf = os.path.split(stem)
        inside = folder != self.root and is_project_file(os.path.join(folder, ""))
        parent = self.module(self._package(folder)) if inside and stem != self.root else None
        with self._locks.setdefault(path, threading.RLock()):
            if path not in self._modules:
                self._execute(path, stem, f"{parent.__name__}.{leaf}" if parent else leaf)
                if parent:
                    vars(parent).setdefault(leaf, self._modules[path])
            return self._modules[path]

    def _package(self, folder: str) -> str:
        initialiser = os.path.join(folder, "__init__.py")
        return initialiser if os.path.isfile(initialiser) else folder

    def _find(self, name: str, importing_file: str) -> str | None:
        if (name, importing_file) not in self._found:
            folders, folder = [], os.path.dirname(importing_file)
            while any((folder + os.sep).startswith(top + os.sep) for top in model_folders):
                folders.append(folder)
                folder = os.path.dirname(folder)
            stems = [os.path.join(folder, name) for folder in (*folders, self.root)]
            paths = [*map(_code_at, stems), *filter(os.path.isdir, stems)]
            path = next((path for path in paths if path and path != importing_file), None)
            self._found[name, importing_file] = None if not path or _is_installed(name) else path
        return self._found[name, importing_file]

    def _publish(self, name: str, module: ModuleType) -> None:
        """For pickle, dataclasses and the like, which look a module up by its name."""
        if Importer.latest is self and not _is_installed(name.partition(".")[0]):
            sys.modules[name] = module

    def _execute(self, path: str, stem: str, name: str) -> None:
        has_code = path != stem
        spec = machinery.ModuleSpec(name, _Loader(name, path), origin=path if has_code else None)
        spec.has_location = has_code
        if path != f"{stem}.py":
            spec.submodule_search_locations = [stem]
        module = self._modules[path] = module_from_spec(spec)
        vars(module)["__builtins__"] = self._builtins
        self._publish(name, module)
        if not has_code:
            return
        try:
            content = self.source(path).content
            if b"pyarrow" in content and b".compute" in content:
                importlib.import_module("pyarrow.compute")  # `import pyarrow` alone lacks it
            exec(compile(content, path, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del self._modules[path]
            if sys.modules.get(name) is module:
                del sys.modules[name]
            raise

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        paths = self.locate(name, (globals or {}).get("__file__") or "", level)
        parts = name.split(".") if name else []
        if len(paths) != len(parts) + bool(level) or not paths:
            return builtins.__import__(name, globals, locals, fromlist, level)
        modules = [self.module(path) for path in paths]
        if not level:
            self._publish(name, modules[-1])
        if not fromlist:
            return modules[0]
        package = modules[-1]
        for wanted in getattr(package, "__all__", ()) if "*" in fromlist else fromlist:
            if not hasattr(package, wanted) and (child := self.child(paths[-1], wanted)):
                setattr(package, wanted, self.module(child))
        return package
