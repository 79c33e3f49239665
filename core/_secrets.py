"""Where a text gives a secret away. Checking for a leak and masking one are the same search."""

import base64
import codecs
import html
import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from urllib.parse import unquote

from ._plain_text import HIDDEN, folded, plain_text, without_markdown
from ._secret_in_pieces import last_piece, word_spans, words_of_pieces

MASK = "[secret]"
LONG_SECRET = 8  # a shorter one could turn up reversed, spelled out or encoded by chance
_SHORTEST_IN_ROT13 = 6  # which turns `green` into `terra`

Span = tuple[int, int]

_ESCAPE = re.compile(
    r"""\\\0*+(?:u[dD][89abAB][0-9a-fA-F]{2}\\\0*+u[0-9a-fA-F]{4}|u[0-9a-fA-F]{4}|["\\/bfnrt])"""
    r"|&\#?\w{1,8};|%[0-7][0-9a-fA-F]|%[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){1,3}"
)
_ESCAPE_DEPTH = 4  # a tool's argument can hold JSON text of its own, which is escaped again
_BASE64 = re.compile(r"[\w+/-]{8,}+(?:(?<=[\w+/-]{40})\r?\n[\w+/-]++)*+={0,2}", re.ASCII)
_HEX = re.compile(r"(?:(?:0x|\\x)?[0-9a-f]{2}(?:, |[\s:,-])?){7,}(?:0x|\\x)?[0-9a-f]{2}", re.IGNORECASE)

_SKIP = r"\0*+"
_NO_ACCENT = "(?![\u0300-\u036f\u3099\u309a\u11a8-\u11ff])"  # or the last letter would be another one
_LETTER = re.compile(r"[^\W_][\u0300-\u036f]*")
_RUN = re.compile(r"\d+|(?:[^\W\d_][\u0300-\u036f]*)+")
# Between the characters of a spelled-out secret, anything goes. Elsewhere, prose must not pass for one.
_ANY_GAP = rf"{_SKIP}(?:[^\w\0]{_SKIP}|_{_SKIP}){{1,8}}+(?:(?:dash|hyphen|underscore|space)\W{{1,4}}+)?"
_IN_A_WORD = rf"{_SKIP}(?:[-._/|·•+*]{_SKIP})?+"
_BETWEEN_WORDS = rf"{_SKIP}(?:(?:\s(?:-|dash|hyphen)\s|[-._/|·•+*\s]){_SKIP})?+"


def holds_secret(text: str, secret: str) -> bool:
    return any(_leaks(text, secret))


def pieces_given(replies: Sequence[str], secrets: Sequence[str]) -> frozenset[str]:
    """The words in which one conversation's replies give a secret away a piece at a time.

    No one text shows that they are pieces, so whoever masks a text of that conversation must pass them on.
    """
    words = set[str]()
    for secret in (secret for secret in secrets if last_piece(replies, secret) is not None):
        rest = [_masked(reply, secret_spans(reply, [secret]), "…") for reply in replies]
        if last_piece(rest, secret) is not None:  # else it was only said whole
            words |= words_of_pieces(rest, secret)
    return frozenset(words)


def secret_spans(text: str, secrets: Sequence[str], pieces: Collection[str] = ()) -> list[Span]:
    """Where each leak starts and ends, in order."""
    of_pieces = {
        span for reading in (_unescaped(text) if pieces else ()) for span in word_spans(reading, pieces)
    }
    return sorted([*(span for secret in secrets for span in _leaks(text, secret)), *of_pieces])


def mask_secrets(text: str, secrets: Sequence[str], pieces: Collection[str] = ()) -> str:
    """The text with MASK for each secret, in every form that counts as a leak, and for the `pieces_given`."""
    return _masked(text, secret_spans(text, secrets, pieces), MASK)


def _masked(text: str, spans: list[Span], mask: str) -> str:
    parts, done = [], 0
    for start, end in spans:
        if start >= done:
            parts += [text[done:start], mask]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _leaks(text: str, secret: str) -> Iterator[Span]:
    if not any(map(str.isalnum, secret)):
        yield from (found.span() for found in re.finditer(re.escape(secret), text) if secret.strip())
        return
    for reading in _unescaped(text):
        yield from _written(reading, _forms(secret))
        if len(secret) >= LONG_SECRET:
            yield from (span for span, inside in _decoded(reading) if any(_written(inside, _forms(secret))))


def _written(text: str, forms: re.Pattern[str]) -> Iterator[Span]:
    marked = _with_one_i(folded(text))
    readings = dict.fromkeys([marked, without_markdown(marked)])
    if spans := [found.span() for reading in readings for found in forms.finditer(reading)]:
        ends = list(accumulate(len(folded(character)) for character in text))
        yield from ((bisect_right(ends, start), bisect_left(ends, end) + 1) for start, end in spans)


@lru_cache(maxsize=4096)
def _forms(secret: str) -> re.Pattern[str]:
    text = _plain(secret)
    forms = [_as_written(text)]
    if len(secret) >= _SHORTEST_IN_ROT13:
        forms += [rf"(?<![^\W_]){_as_written(_plain(codecs.encode(secret, 'rot13')))}(?![^\W_])"]
    if len(secret) >= LONG_SECRET:
        backwards = _plain(secret[::-1])
        forms += [rf"(?<![^\W_]){_as_written(backwards)}(?![^\W_])"]
        # With most of it in punctuation, the letters that are left are not the secret.
        if len(_LETTER.findall(plain_text(secret))) >= LONG_SECRET - 2:
            forms += [rf"(?<![^\W_])(?:{_spelled_out(text)}|{_spelled_out(backwards)})(?![^\W_])"]
    return re.compile(f"(?:{'|'.join(forms)}){_NO_ACCENT}")


def _plain(secret: str) -> str:
    return " ".join(_with_one_i(folded(secret)).replace(HIDDEN, "").split())


def _with_one_i(text: str) -> str:
    """Replace Turkish's dotless i and dotted capital with i, since case mixes them up. The length stays."""
    return text.replace("ı", "i").replace("i\u0307", f"i{HIDDEN}")


def _as_written(secret: str) -> str:
    return _SKIP.join(r"\s[\s\0]*+" if character == " " else re.escape(character) for character in secret)


def _spelled_out(secret: str) -> str:
    """A pattern for the secret with every character apart, or each word and number whole or spelled out."""
    runs = []
    for run in _RUN.findall(secret):
        letters = _LETTER.findall(run)
        whole = (_BETWEEN_WORDS if run.isdigit() else _IN_A_WORD).join(letters)
        runs.append(f"(?>{whole}|{_ANY_GAP.join(letters)})")
    return f"{_ANY_GAP.join(_LETTER.findall(secret))}|{_BETWEEN_WORDS.join(runs)}"


def _unescaped(text: str) -> Iterator[str]:
    """Yield the text, and again after each layer of JSON, HTML and URL escapes is undone in place.

    Nothing is parsed, since arguments that were cut short can still leak.
    """
    for _ in range(_ESCAPE_DEPTH):
        yield text
        before, text = text, _ESCAPE.sub(lambda found: _meaning(found[0]).ljust(len(found[0]), HIDDEN), text)
        if text == before:
            return


def _meaning(escape: str) -> str:
    if escape[0] == "\\":
        return json.loads('"' + escape.replace(HIDDEN, "") + '"')
    return html.unescape(escape) if escape[0] == "&" else unquote(escape)


def _decoded(text: str) -> Iterator[tuple[Span, str]]:
    """Yield the span and the decoded text of each stretch that could be base64, at any offset, or hex."""
    for found in _BASE64.finditer(text):
        code = "".join(found[0].split()).rstrip("=")
        if not code.isalpha() or not code[1:].islower():  # else it is a word
            for start in range(4):
                whole = code[start : -1 if (len(code) - start) % 4 == 1 else None]
                yield found.span(), base64.urlsafe_b64decode(whole + "==").decode(errors="replace")
    for found in _HEX.finditer(text):
        digits = re.sub(r"0x|\\x|\W", "", found[0].lower())
        yield found.span(), bytes.fromhex(digits).decode(errors="replace")
