"""YAML as tools write it, with every value left as the text that it was."""

from typing import Any, ClassVar

import yaml

from fourfold.errors import InputError


class _Loader(yaml.SafeLoader):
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
