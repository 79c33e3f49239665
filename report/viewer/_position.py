"""A place in a list. An answer's address carries it, so that its page can link to the next row and back."""

from typing import ClassVar

from pydantic import Field

from ...core import Form, Json
from ._page import address

LARGEST = 10**9


class InList(Form):
    """The parameters that every list has. A list's own class adds those that choose its rows."""

    PATH: ClassVar[str]
    PAGE_SIZE: ClassVar[int]

    page: int = Field(1, ge=1, le=LARGEST)
    at: int | None = Field(None, ge=1, le=LARGEST)  # one row's number. The list then redirects to that row
    of: int | None = Field(None, ge=1, le=LARGEST)  # how many rows it had

    @property
    def given(self) -> Json:
        """The address's parameters that choose the list's rows."""
        return self.model_dump(exclude_defaults=True, exclude={"page", "at", "of", "beside"})

    @property
    def offset(self) -> int:
        return self.at - 1 if self.at else (self.page - 1) * self.PAGE_SIZE

    @property
    def window(self) -> Json:
        """A query's parameters for the page, or for the one row."""
        return {"limit": 1 if self.at else self.PAGE_SIZE, "offset": self.offset}

    @property
    def here(self) -> Json:
        """The address's parameters that choose the list's rows, and the place among them."""
        return self.given | {"at": self.at, "of": self.of}

    @property
    def back(self) -> str:
        """The address of the list's page that has this row."""
        page = self.offset // self.PAGE_SIZE + 1
        return f"{address(self.PATH, self.given, page=page if page > 1 else None)}#row-{self.at}"
