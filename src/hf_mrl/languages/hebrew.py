"""Modern Hebrew. Rules that read the constants go by the letters, and so hold in every language."""

from hf_mrl.languages.record import Language, words

# The inside of a regex class, and a regex for the prefixes that one word can take.
LETTERS = "א-ת"
PREFIXES = "(?=.)ו?(?:ש|כש|לכש|מש)?(?:[בלמ]?כ|[בלמ]|[כמ]?ה|כ[בל])?"
# No geresh follows these letters inside a word, so before an apostrophe they are prefixes on a quotation.
PREFIX_LETTERS = "ובלמהשכ"
# Alone before a full stop, this letter stands for God as often as for a name.
DIVINE_NAME = "ה"
# The letters that take a geresh, each repeated by how often it does.
GERESH_NUMERALS, GERESH_INSIDE, GERESH_LAST = "אאבבגדהוי", "גגזצצ", "גגזץ"

HEBREW = Language(
    "he",
    "Hebrew",
    other_codes={"heb"},
    script="HEBREW",
    right_to_left=True,
    example="הילד ראה את ביתו.",
    models={"cats": "cats-hebrew", "ptrnet": "ptrnet-hebrew", "ptrnet-spmrl": "ptrnet-hebrew-spmrl"},
    keeps_joiners=False,
    abbreviations=words("ms co פרופ רח דר ג'יי גיי סי סט"),
    before_numbers=words("מס טל עמ"),
    before_letter_labels=words(
        "יום ביום ליום מיום וביום סעיף בסעיף לסעיף כיתה בכיתה לכיתה שלב בשלב לשלב חלק בחלק פרק בפרק נספח "
        "בנספח סוג מסוג דרגה ליגה בליגה לליגה ויטמין אלף אלפי מיליון מיליוני מיליארד מיליארדי"
    ),
    hyphen_after_prefix=True,
    geresh=True,
)
