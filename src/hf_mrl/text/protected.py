"""Tokens that stay whole in every language: neither the splitter nor a model cuts them."""

import regex

_DOMAINS = (
    "com|org|net|edu|gov|mil|int|info|biz|io|ai|app|dev|co|me|tv|ly|eu|uk|us|fr|ru|cn|jp|il|tr|sa|eg|ae|qa|ir"
)
_NAME = r"[a-zA-Z0-9][a-zA-Z0-9-]{0,62}+"
# Every repeat that can fail is bounded, so a search takes linear time.
URL = (
    r"(?:(?:[a-zA-Z]{2,8}://|(?i:www)\.(?=\w)|mailto:)"
    rf"|(?:{_NAME}\.){{1,5}}(?:{_DOMAINS})(?![\w-]|\.[a-z])(?::\d{{2,5}})?(?:(?=[/?#]\S)|(?P<bare>/?)))"
)
ADDRESS = rf"[a-zA-Z0-9_][a-zA-Z0-9_.+-]{{0,63}}+@{_NAME}(?:\.{_NAME}){{1,5}}"
TAG = r"[#@]\d{0,8}+[\p{L}_]"

_PROTECTED = regex.compile(
    rf"{URL}|{ADDRESS}|{TAG}|[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}]|[\d#*]\u20e3"
)


def is_protected(token: str) -> bool:
    """Whether a normalised token is a URL, an address, a hashtag, a mention or an emoji sequence."""
    return not token.isalpha() and _PROTECTED.match(token) is not None
