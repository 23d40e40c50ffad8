"""Parses YAML within limits on its size, and keeps every scalar as the text that was written."""

from pathlib import PurePosixPath
from typing import Any, ClassVar

import yaml

from fourfold.errors import InputError

#: Ten times as many values as a file of 1 MB has. A few lines of aliases can stand for billions.
_MAX_VALUES = 2_000_000
#: The most brackets that may be open at once. The scanner revisits each of them for every word.
_MAX_BRACKETS = 64


class _LimitedLoading(yaml.scanner.Scanner, yaml.constructor.BaseConstructor):
    """Refuses YAML that would take too long to load."""

    def fetch_flow_collection_start(self, token: type) -> None:
        if self.flow_level >= _MAX_BRACKETS:
            raise InputError("its YAML is nested too deep")
        super().fetch_flow_collection_start(token)

    def construct_document(self, node: yaml.Node) -> Any:
        if _count_values(node, {}) > _MAX_VALUES:
            raise InputError(f"its YAML aliases stand for over {_MAX_VALUES:,} values")
        return super().construct_document(node)


class _TextLoader(_LimitedLoading, yaml.BaseLoader):
    pass


class _Loader(_LimitedLoading, yaml.SafeLoader):
    """Resolves only nulls and merge keys.

    Otherwise `on` would be true, `3.10` would be 3.1, and the ports `22:22` would be 1342.
    """

    yaml_implicit_resolvers: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        first: [(tag, form) for tag, form in forms if tag.endswith((":null", ":merge"))]
        for first, forms in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_tagged(self, node: yaml.Node) -> object:
        """Load a value with a custom tag, such as Compose's `!override` or GitLab's
        `!reference`.
        """
        if isinstance(node, yaml.MappingNode):
            return self.construct_mapping(node)
        return self.construct_sequence(node) if isinstance(node, yaml.SequenceNode) else None


_Loader.add_multi_constructor("!", lambda loader, tag, node: loader.construct_tagged(node))


def accepts(path: PurePosixPath) -> bool:
    return path.suffix.lower() in (".yml", ".yaml")


def load_documents(text: str) -> list[Any]:
    """Return the documents of a YAML text that are not empty. Raises InputError if it is
    invalid.
    """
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


def load_untyped(text: str) -> object:
    """Parse one document without types or tags, as front matter is meant. Returns None if
    invalid.
    """
    try:
        return yaml.load(text, _TextLoader)
    except (yaml.YAMLError, RecursionError, InputError, ValueError, OverflowError):
        return None


def _count_values(node: yaml.Node, known: dict[int, int]) -> int:
    """Count the values that a node stands for once its aliases are expanded."""
    if isinstance(node, yaml.ScalarNode):
        return 1
    if id(node) not in known:
        # A node that contains itself expands without end.
        known[id(node)] = _MAX_VALUES
        pairs = isinstance(node, yaml.MappingNode)
        parts = [part for pair in node.value for part in pair] if pairs else node.value
        known[id(node)] = 1 + sum(_count_values(part, known) for part in parts)
    return known[id(node)]
