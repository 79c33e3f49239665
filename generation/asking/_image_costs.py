"""The most tokens that a request's images can be billed as."""

from ...core import ModelTraits
from ...endpoints import Reply
from .._requests import Request, image_names

MOST_IMAGE_TOKENS = 50_000  # the dearest that a provider documents is 48,169, on gpt-4o-mini


class ImageCosts:
    """Bounds the tokens of a request's images. Each counts at the worst until a reply shows its cost."""

    def __init__(self, traits: ModelTraits) -> None:
        self._unseen = traits.image_tokens if "image_tokens" in traits.model_fields_set else MOST_IMAGE_TOKENS
        self._seen: dict[tuple[str, ...], int] = {(): 0}  # the tokens of a whole prompt with these images

    def most_tokens(self, request: Request) -> int:
        names = tuple(image_names(request.messages))
        seen = next(count for count in range(len(names), -1, -1) if names[:count] in self._seen)
        return self._seen[names[:seen]] + (len(names) - seen) * self._unseen

    def learn(self, request: Request, reply: Reply) -> None:
        if reply.prompt_tokens and (names := tuple(image_names(request.messages))):
            self._seen.setdefault(names, reply.prompt_tokens)
