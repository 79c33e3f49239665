"""Checking what users wrote against a pydantic model, with plain messages."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, HttpUrl, ValidationError, model_validator

from ._errors import InputError, suggestion

Count = Annotated[int, Field(ge=1)]
Name = Annotated[str, Field(min_length=1)]
Names = Annotated[list[Name], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]


class Form(BaseModel):
    """A section of a user's file. A misspelt key is an error that offers the right one."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data if isinstance(data, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key {key!r}.{suggestion(str(key), known)}")
        return data


FormT = TypeVar("FormT", bound=BaseModel)


def parse_form(form: type[FormT], data: Any, place: str) -> FormT:
    """Validate the data as the form, or raise InputError for its first fault.

    The message never repeats a value, since one may be an API key.
    """
    try:
        return form.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ", ".join(filter(None, [place, ".".join(map(str, fault["loc"]))]))
        cause = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"{where}: {cause}" if where else cause) from None


def check_address(text: str, example: str) -> None:
    """Raise ValueError unless the text is a server's address that is safe to store."""
    try:
        url = HttpUrl(text)
    except ValidationError:
        raise ValueError(f"the address should look like {example}") from None
    if url.username or url.password or url.query:
        raise ValueError(
            "the address is stored with results, so it cannot hold a password or a query. "
            "The configuration takes these as `api_key_env` and `query`"
        )
