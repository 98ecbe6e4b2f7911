"""What hone raises and warns of."""


class Error(Exception):
    """Bad input, or a tool that is missing or fails. The text has the place, if there is one."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message, kind)
        self.kind = kind
        """The library's `ErrorKind` in lower case, such as "parse" or "link"."""

    def __str__(self) -> str:
        return str(self.args[0])


class HoneWarning(UserWarning):
    """Something that went on regardless, such as a loop that asked for vectors and got none."""
