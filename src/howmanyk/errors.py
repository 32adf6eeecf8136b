"""The error that users see."""


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the place.

    Attributes
    ----------
    cause : str
        What is wrong, and where.
    keyword : str or None
        The option that is at fault or that would help, if there is one. It ends the message.

    Examples
    --------
    >>> import howmanyk
    >>> try:
    ...     howmanyk.estimate([[1, 2]])
    ... except howmanyk.InputError as error:
    ...     print(error)
    the table has only one row (1 sample); clustering needs at least two
    """

    def __init__(self, cause: str, keyword: str | None = None) -> None:
        super().__init__(cause, keyword)
        self.cause = cause
        self.keyword = keyword

    def __str__(self) -> str:
        return f"{self.cause} (see `{self.keyword}=`)" if self.keyword else self.cause
