"""The rules of the layout that import-linter's contracts do not state."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]
ROOT_PACKAGES = ("phrasemine_app", "elearning_site", "benchmarks", "testkit")
MOST_MODULES = 20

FOLDERS = sorted(
    {
        module.parent.relative_to(ROOT)
        for name in ROOT_PACKAGES
        for module in (ROOT / name).rglob("*.py")
        if module.parent.name != "migrations"
    }
)


def test_no_modules_import_each_other():
    """Imports inside functions and imports for type checking count too."""
    graph = grimp.build_graph(*ROOT_PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()  # raises CycleError, which lists the modules of one cycle


def test_no_package_has_too_many_modules():
    sizes = {str(folder): len(list((ROOT / folder).glob("[!_]*.py"))) for folder in FOLDERS}
    assert {folder: size for folder, size in sizes.items() if size > MOST_MODULES} == {}


def test_every_package_has_a_docstring():
    def docstring(init):
        return init.exists() and ast.get_docstring(ast.parse(init.read_text()))

    assert [str(each) for each in FOLDERS if not docstring(ROOT / each / "__init__.py")] == []
