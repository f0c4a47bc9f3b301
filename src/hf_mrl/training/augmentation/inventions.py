"""Made-up names, numbers and links, in the shapes that today's text has and old treebanks lack."""

from random import Random

_ONSETS = [*"bcdfghjklmnprstvwxyz", "ch", "gr", "pl", "qu", "sh", "st", "th", "tr"]
_VOWELS = [*"aaaaeeeeiiioooouuyéüóø", "ee", "oo", "ai", "ou"]
_CODAS = ["", "", "", "n", "r", "s", "t", "l", "m", "ck", "ng", "x", "ź", "ł", "ç"]
_CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
# The first code point and size of Greek, Cyrillic, Hebrew, Arabic, Devanagari, kana, Han and Hangul.
_ALPHABETS = (
    (0x3B1, 24),
    (0x430, 32),
    (0x5D0, 27),
    (0x633, 8),
    (0x915, 36),
    (0x30A2, 80),
    (0x4E00, 900),
    (0xAC00, 900),
)
_SYMBOLS = [*"😀😂🙏👍🔥🎉❤✅⭐😢→©™+=<>~^°§×±√", "👩🔬", "👍🏽", "🇫🇷", ":)", ";)", ":("]


def latin_word(rng: Random) -> str:
    syllables = (rng.choice(_ONSETS) + rng.choice(_VOWELS) for _ in range(rng.randint(1, 3)))
    word = "".join(syllables) + rng.choice(_CODAS)
    return word[1:] if len(word) > 3 and rng.random() < 0.15 else word


def acronym(rng: Random) -> str:
    letters = "".join(rng.choices(_CAPITALS, k=rng.randint(2, 4)))
    return letters + str(rng.randint(1, 99)) if rng.random() < 0.12 else letters


def foreign_name(rng: Random) -> str:
    draw = rng.random()
    if draw < 0.25:
        return acronym(rng)
    if draw < 0.33:
        first, size = rng.choice(_ALPHABETS)
        return "".join(chr(first + rng.randrange(size)) for _ in range(rng.randint(2, 7)))
    name = latin_word(rng).capitalize()
    if draw < 0.42:
        return latin_word(rng)[:3] + name if draw < 0.36 else name + latin_word(rng).capitalize()
    return name


def number(rng: Random) -> str:
    """A count, a year, a decimal, a time, a date or a price."""
    small, pair = rng.randint(1, 31), f"{rng.randrange(60):02}"
    point, comma = rng.choice((".,", ",."))
    amount = rng.choice(
        (str(rng.randint(1, 999)), f"{small}{point}{pair}", f"{small}{comma}{rng.randrange(10)}00")
    )
    match rng.randrange(10):
        case 0 | 1:
            return str(small)
        case 2 | 3:
            return str(rng.randint(1800, 2040))
        case 4:
            return f"{rng.randrange(24)}:{pair}"
        case 5:
            return rng.choice("$€₪₺£") + amount if rng.random() < 0.7 else amount + rng.choice("$€₪₺")
        case 6:
            return rng.choice(("{}.{}.{}", "{}.{}", "{}/{}/{}")).format(
                small, rng.randint(1, 12), 2000 + small
            )
    return amount


def link(rng: Random) -> str:
    """A URL or an address."""
    name, page = (latin_word(rng).encode("ascii", "ignore").decode() + "a" for _ in range(2))
    host = f"{name}.{rng.choice(('com', 'org', 'net', 'co.il', 'gov.tr', 'io'))}"
    shapes = ("{0}", "www.{0}", "https://{0}/{1}", "http://www.{0}/{1}.html", "{0}/{1}?id={2}", "{1}@{0}")
    return rng.choice(shapes).format(host, page, rng.randrange(999))


def symbol(rng: Random) -> str:
    return rng.choice(_SYMBOLS)
