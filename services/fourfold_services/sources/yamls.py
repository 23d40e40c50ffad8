"""YAML as tools write it, with every value left as the text that it was."""

from pathlib import PurePosixPath
from typing import Any, ClassVar

import yaml

from fourfold.errors import InputError

#: Ten times the values of a file of 1 MB. A few lines of aliases can stand for billions.
_MOST_VALUES = 2_000_000
#: Open at once. The scanner looks at each of them again for every word.
_MOST_BRACKETS = 64


class _Bounded(yaml.scanner.Scanner, yaml.constructor.BaseConstructor):
    def fetch_flow_collection_start(self, token: type) -> None:
        if self.flow_level >= _MOST_BRACKETS:
            raise InputError("its YAML is nested too deep")
        super().fetch_flow_collection_start(token)

    def construct_document(self, node: yaml.Node) -> Any:
        if _values(node, {}) > _MOST_VALUES:
            raise InputError(f"its YAML aliases stand for over {_MOST_VALUES:,} values")
        return super().construct_document(node)


class _TextLoader(_Bounded, yaml.BaseLoader):
    pass


class _Loader(_Bounded, yaml.SafeLoader):
    """Otherwise `on` would be true, `3.10` would be 3.1, and the ports `22:22` would be 1342."""

    yaml_implicit_resolvers: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        first: [(tag, form) for tag, form in forms if tag.endswith((":null", ":merge"))]
        for first, forms in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_tagged(self, node: yaml.Node) -> object:
        """Such as Compose's `!override` and GitLab's `!reference`."""
        if isinstance(node, yaml.MappingNode):
            return self.construct_mapping(node)
        return self.construct_sequence(node) if isinstance(node, yaml.SequenceNode) else None


_Loader.add_multi_constructor("!", lambda loader, tag, node: loader.construct_tagged(node))


def accepts(path: PurePosixPath) -> bool:
    return path.suffix.lower() in (".yml", ".yaml")


def documents(text: str) -> list[Any]:
    try:
        return [document for document in yaml.load_all(text, _Loader) if document is not None]
    except yaml.YAMLError as error:
        # The library's own message quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}: " if mark else ""
        raise InputError(
            f"{place}not valid YAML ({getattr(error, 'problem', 'odd bytes')})"
        ) from None
    except RecursionError:
        raise InputError("its YAML is nested too deep") from None
    except (ValueError, KeyError, AttributeError, IndexError, OverflowError):
        raise InputError("not valid YAML (a value does not fit its !!tag)") from None


def strings(text: str) -> object:
    """One document with no types and no tags, as front matter is meant. None if it is not one."""
    try:
        return yaml.load(text, _TextLoader)
    except (yaml.YAMLError, RecursionError, InputError, ValueError, OverflowError):
        return None


def _values(node: yaml.Node, known: dict[int, int]) -> int:
    if isinstance(node, yaml.ScalarNode):
        return 1
    if id(node) not in known:
        known[id(node)] = _MOST_VALUES  # If it is met again inside itself, it has no end.
        pairs = isinstance(node, yaml.MappingNode)
        parts = [part for pair in node.value for part in pair] if pairs else node.value
        known[id(node)] = 1 + sum(_values(part, known) for part in parts)
    return known[id(node)]
