"""How many ways there are through a file.

A parser for each language gives McCabe's number function by function, but takes longer than all
the rest of reading a file. Counting branches gives nearly the same order of files.
"""

import re

_BRANCH = re.compile(
    r"(?<![\w.\"\'])(?:if|elif|elsif|elseif|unless|for|foreach|while|until|case|when|catch|except|rescue"
    r"|and|or)\b|&&|\|\|| \? "
)


def complexity(code: str) -> int:
    """One more than the branches of code that has lost its comments and strings."""
    return 1 + len(_BRANCH.findall(code))
