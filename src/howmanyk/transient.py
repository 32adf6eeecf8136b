"""What a result can use while it is in memory, and must not carry into a pickle."""

from typing import Generic, TypeVar

Value = TypeVar("Value")


class Transient(Generic[Value]):
    """Its value is None after unpickling. Copies share it."""

    def __init__(self, value: Value | None = None) -> None:
        self.value = value

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Transient, ()

    def __deepcopy__(self, memo: object) -> "Transient[Value]":
        return self
