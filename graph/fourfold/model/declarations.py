"""Finds the declarations in a package, so that adding one takes only a new file."""

from collections.abc import Callable, Collection
from importlib import import_module
from pkgutil import iter_modules
from typing import TypeVar

Spec = TypeVar("Spec")


def find_declarations(
    package: str,
    spec_class: type[Spec],
    name_of: Callable[[Spec], str],
    listed: Collection[str] = (),
) -> dict[str, Spec]:
    """Import every module of a package, and collect the instances of a class at their top level.

    Args:
        package: The package's dotted name.
        spec_class: The class of the declarations.
        name_of: Returns the name of a declaration.
        listed: The names that `model/vocabulary.py` lists for them, if it has such a list.

    Returns:
        The declarations by name. Those of the module `builtin` come first, then those of the
        other modules in alphabetical order.

    Raises:
        ValueError: Two declarations have the same name, or the names differ from `listed`.
    """
    modules = [module.name for module in iter_modules(import_module(package).__path__)]
    found: dict[str, Spec] = {}
    for module in sorted(modules, key=lambda name: (name != "builtin", name)):
        for spec in vars(import_module(f"{package}.{module}")).values():
            if isinstance(spec, spec_class) and found.setdefault(name_of(spec), spec) is not spec:
                raise ValueError(f"{package}.{module} declares {name_of(spec)!r} a second time")
    if listed and (odd := found.keys() ^ set(listed)):
        raise ValueError(
            f"{min(odd)!r} must be both declared in {package} and listed in model/vocabulary.py"
        )
    return found
