"""Language detection that gives the same verdict on every run."""

from pathlib import Path

from langdetect import PROFILES_DIRECTORY, DetectorFactory, LangDetectException

from ._caches import cached_if_short, once


@cached_if_short(longest=10_000, count=2048)
def detect_language(text: str) -> str | None:
    """langdetect's code for the text's language, or None where it finds nothing to go on."""
    detector = _factory().create()  # with its own random generator, so threads do not disturb each other
    detector.append(text)
    try:
        return detector.detect()
    except LangDetectException:
        return None


def known_language(code: str) -> str:
    codes = [profile.name for profile in _profile_files()]
    if code not in codes:
        raise ValueError(f"unknown language code {code!r}. Choose from: {', '.join(codes)}.")
    return code


@once
def _profile_files() -> list[Path]:
    # Sorted, since their order sets the order of floating-point sums.
    return sorted(Path(PROFILES_DIRECTORY).glob("[a-z]*"))


@once
def _factory() -> DetectorFactory:
    """Make our own detector factory, so that its seed does not reach other users of langdetect."""
    factory = DetectorFactory()
    factory.load_json_profile([file.read_text(encoding="utf-8") for file in _profile_files()])
    factory.set_seed(0)
    return factory
