"""Tokens that stay whole in every language: neither the splitter nor a model cuts them."""

import regex

from hf_mrl.text.characters import APOSTROPHES, INVISIBLE, QUOTES

_DOMAINS = (
    "com|org|net|edu|gov|mil|int|info|biz|io|ai|app|dev|co|me|tv|ly|gl|fm|xyz|eu|uk|us|ca|au|ch|nl|fr|ru|cn|jp"
    "|il|tr|sa|eg|ae|qa|jo|lb|ma|ps|ir|(?:de|be|in|it|es|to)(?=/)"
)
_LETTER = r"\p{Latin}0-9\u0300-\u036f"
_NAME = f"[{_LETTER}][{_LETTER}-]{{0,62}}+"
_HOST = rf"(?:{_NAME}\.){{1,5}}(?:{_DOMAINS}|COM|ORG|NET)(?![{_LETTER}]|\.[a-z])(?::\d{{2,5}})?"
_PAUSE = rf".,;:!?،؛؟…*{APOSTROPHES}{INVISIBLE}"
# Punctuation belongs to a URL only where more of the URL follows, and brackets only in pairs.
_TAIL = (
    rf"(?:[{_PAUSE}]{{0,8}}+(?:[^\s()\[\]<>{_PAUSE}{QUOTES}。，\p{{Extended_Pictographic}}]++"
    r"|\([^\s()]{0,200}+\)|\[\w{0,40}+\]))*+"
)
_URL = rf"(?:[a-zA-Z]{{2,8}}://|(?:www|WWW)\.(?=\w)|mailto:|{_HOST}(?=[/?#][\w?#@~])){_TAIL}|{_HOST}/?"
_ADDRESS = rf"[{_LETTER}_][{_LETTER}_.+-]{{0,63}}+@{_NAME}(?:\.{_NAME}){{1,5}}"
_TAG = rf"(?<![{_LETTER}])[#@]\d{{0,8}}+[\p{{L}}_](?:[\w{INVISIBLE}]++|[{QUOTES}](?=[א-ת])|\.(?=[a-z]))*+"
_SUFFIX = rf"(?:[{APOSTROPHES}]\p{{L}}[\p{{L}}\p{{M}}]*+)?"
_PICTURE = r"\p{Extended_Pictographic}[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
_EMOJI = rf"{_PICTURE}(?:\u200d{_PICTURE})*+|\p{{Regional_Indicator}}{{1,2}}|[0-9#*]\ufe0f?\u20e3"
_TERMINAL_COLOUR = r"\x1b\[[0-9;]{0,40}+m"

# Every repeat that can fail is bounded, so a search takes linear time.
PROTECTED = regex.compile(rf"(?:{_ADDRESS}|{_URL}|{_TAG}){_SUFFIX}|{_EMOJI}|{_TERMINAL_COLOUR}")


_PRIVATE = regex.compile(rf"{_ADDRESS}|{_URL}|[\w.]@\w|@\w\w|\d(?:[^\w\t]{{0,2}}\d){{4}}")


def is_private(text: str) -> bool:
    """Whether it holds an address, a URL, a mention or five digits in a run. No checkpoint stores those."""
    return not text.isalpha() and _PRIVATE.search(text) is not None


def is_protected(token: str) -> bool:
    """Whether a normalised token is a URL, address, hashtag, mention, emoji sequence or colour code."""
    return not token.isalpha() and PROTECTED.match(token) is not None
