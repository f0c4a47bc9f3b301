"""Standard Arabic. Rules that read the constants go by the letters, and so hold in every language."""

from hf_mrl.languages.record import Language, words

# The two initials of "before Christ".
BEFORE, CHRIST = "ق", "م"
# After a year and its era, as in "1990 م.", these carry the sentence on.
AFTER_ERA = words("إلى الى حتى في من على أو - — / ) ، ,")

ARABIC = Language(
    "ar",
    "Arabic",
    other_codes={"ara", "arb"},
    script="ARABIC",
    right_to_left=True,
    example="وصل الوزير إلى بيروت.",
    models={"cats": "cats-arabic"},
    same_letters={"ی": "ي", "ک": "ك", "ٱ": "ا"},
    keeps_joiners=False,
    abbreviations=words("ms co"),
    before_letter_labels=words("فيتامين الفئة المجموعة النوع حرف الحرف"),
    stemmer="arabic",
)
