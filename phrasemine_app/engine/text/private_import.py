"""One module of a large library, without the cost of the library's `__init__` files."""

import builtins
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any


def import_privately(name: str) -> ModuleType:
    """Run the module, and those of its library that it imports, with their packages left empty.

    None of them enters `sys.modules`, so other threads may import the library at any moment.
    """
    library = name.partition(".")[0]
    loaded: dict[str, ModuleType] = {}

    def load(name: str) -> ModuleType:
        if name not in loaded:
            package = name.rpartition(".")[0]
            if package:
                spec = PathFinder.find_spec(name, load(package).__path__)
            else:
                spec = find_spec(name)
            if spec is None or spec.loader is None:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            module = loaded[name] = module_from_spec(spec)
            if spec.submodule_search_locations:
                vars(module)["__getattr__"] = lambda member: load(f"{name}.{member}")
            else:
                vars(module)["__builtins__"] = {**vars(builtins), "__import__": import_}
                spec.loader.exec_module(module)
        return loaded[name]

    def import_(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if name.partition(".")[0] == library:
            return load(name if fromlist else library)
        return __import__(name, globals, locals, fromlist, level)

    return load(name)
