"""Text as a reader sees it, whatever its case, typography and Markdown."""

import re
import unicodedata

# Stands for a character that was taken out, so that the others keep their places.
HIDDEN = "\0"

_ALIKE = {
    **dict.fromkeys("−⁃˗➖", "-"),
    **dict.fromkeys("‘’‚‛′‵‹›ʼʻʹ´❛❜", "'"),
    **dict.fromkeys("“”„‟″‶«»〝〞〟「」『』❝❞", '"'),
    "\u2800": " ",  # the blank of Braille
    "\u2044": "/",  # in a fraction
}
# Besides control and format characters: joiners, strokes through or under a letter, fillers, and selectors.
_INVISIBLE = re.compile(
    "[\u034f\u0332-\u0336\u115f\u1160\u17b4\u17b5\u180b-\u180f\u20e3\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_LINE_ENDS = "\n\r\v\f\x85\u2028\u2029"
_SPACES = re.compile(r"\s+")
# Composing sorts each run of accents in quadratic time, so very long words are composed in pieces.
_PIECES = re.compile(r"(?s)(?:.{1,200}(?![^\0-\u02ff])|.{1,200})")

_STARRED = re.compile(r"(?<!\*)(\*++)(?=\S)([^*\n]++)(\*++)")
_LINK = re.compile(r"(\[)([^\[\]\n]++)(\]\([^()\[\]\n]*+\))")
_MARKS = re.compile(
    r"""
    ^[ ]{0,8}(?:>[ ]?)*+(?:\#{1,6}[ ]|[-+*][ ]|```\w*$)?(?<=[^\n])  # quotations, headings, bullets and fences
    | `+ | ~~+
    | \\(?=[!-/:-@\[-`{-~\n])                                      # an escape
    | </?(?:b|i|u|s|em|strong|code|mark|span|sub|sup|del|ins|kbd|wbr)>
    | (?<![^\W_])(?<![*_])[*_]++(?=\S) | (?<=[^\s*_])[*_]++(?![^\W_])  # emphasis at the edge of a word
    """,
    re.VERBOSE | re.MULTILINE,
)


class _Folding(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __init__(self, *, keeps_case: bool) -> None:
        self.keeps_case = keeps_case

    def __missing__(self, code: int) -> str:
        text = unicodedata.normalize("NFKD", _ALIKE.get(chr(code), chr(code)))
        if not self.keeps_case:
            text = unicodedata.normalize("NFKD", text.casefold())
        folded = "".join(map(_usual_form, text))
        self[code] = folded if self.keeps_case else folded.replace('"', "'")
        return self[code]


def _usual_form(character: str) -> str:
    category = unicodedata.category(character)
    if character.isspace():
        return "\n" if character in _LINE_ENDS else " "
    if category in ("Cc", "Cf") or _INVISIBLE.match(character):
        return ""
    return "-" if category == "Pd" else _ALIKE.get(character, character)


_WITH_CASE, _WITHOUT_CASE = _Folding(keeps_case=True), _Folding(keeps_case=False)


def usual_typography(text: str) -> str:
    """Return the text with plain hyphens, spaces and quotes, and nothing invisible. Case stays."""
    return _composed(text.replace("\r\n", "\n").translate(_WITH_CASE))


def plain_text(text: str, *, keep_markdown: bool = False) -> str:
    """Reduce a text to one line in lower case, so that texts which read the same compare equal."""
    text = folded(text) if keep_markdown else without_markdown(folded(text)).replace(HIDDEN, "")
    return _composed(_SPACES.sub(" ", text).strip().replace("i\u0307", "i"))  # the capital İ leaves a dot


def folded(text: str) -> str:
    """Map each character to its usual form in lower case, with its accents as separate characters."""
    return text.translate(_WITHOUT_CASE)


def without_markdown(text: str) -> str:
    """Replace each of Markdown's marks with HIDDEN. The `*` of `5*3` and the `_` of `user_id` stay."""
    for pair in (_LINK, _STARRED):
        text = pair.sub(lambda found: HIDDEN * len(found[1]) + found[2] + HIDDEN * len(found[3]), text)
    return _MARKS.sub(lambda marks: HIDDEN * len(marks[0]) if marks[0].strip() else marks[0], text)


def _composed(text: str) -> str:
    if text.isascii():
        return text
    return "".join(unicodedata.normalize("NFC", piece) for piece in _PIECES.findall(text))
