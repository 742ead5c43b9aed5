"""The one exception that the client raises."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gymdeck.messages.base import Problem


class GymdeckError(Exception):
    """The server refused a request, or could not be reached."""

    def __init__(
        self, detail: str, status: int | None = None, problems: Iterable["Problem"] = ()
    ) -> None:
        self.detail = detail
        self.status = status
        """The HTTP status, or `None` if no server answered."""
        self.problems = list(problems)
        """For a 422, what is wrong with each field."""
        by_field = [f"{each.field}: {each.message}".removeprefix(": ") for each in self.problems]
        super().__init__("\n".join(by_field) or detail)
