"""The errors for bad input."""

from collections.abc import Iterable

OUT_OF_MEMORY = "out of memory: split the data, or close other programs, or use a larger machine"


class InputError(ValueError):
    """The error that mlplr raises for input that the user can correct.

    That input may be a file, an array, a name or a parameter. The message says what is wrong,
    where it is (such as the file, line and column), and how to correct it. The command line
    prints the message without a traceback.

    This is a subclass of ``ValueError``, which is what scikit-learn raises for bad input.

    Examples
    --------
    >>> from mlplr import InputError, load_dataset
    >>> try:
    ...     load_dataset("irsi")
    ... except InputError as error:
    ...     print(error)
    unknown dataset 'irsi': did you mean 'iris'?
    >>> issubclass(InputError, ValueError)
    True
    """


class BadRows(InputError):
    """An error in some rows of a file, without which the rest could be read.

    Attributes
    ----------
    path : Path
        The file.
    lines : set of int
        The line numbers of the bad rows, counted from 1.
    malformed : bool
        Whether the rows are bad whichever flags the file is read with. Only then should a message
        suggest leaving them out.
    """

    def __init__(self, message: str, path: object, lines: Iterable[int], malformed: bool) -> None:
        super().__init__(message)
        self.path = path
        self.lines = set(lines)
        self.malformed = malformed

    def __reduce__(self) -> tuple[type, tuple[str]]:
        # An exception is unpickled from its message alone, which `__init__` would not accept.
        return InputError, (str(self),)
