"""The shipped models on the kinds of text that users report other tools failing on."""

import json
import unicodedata
from functools import cache
from itertools import permutations

import pytest
from support.conllu_samples import conllu
from support.validation import assert_offsets_hold, conllu_errors

import hf_mrl

MODELS = {"he": "cats-hebrew", "ar": "cats-arabic", "tr": "cats-turkish"}
PLAIN = {
    "he": "השכנים עברו לדירה גדולה בשבוע שעבר.",
    "ar": "كتب الطالب رسالة لصديقه وأرسلها أمس.",
    "tr": "Öğrenciler dün küçük kütüphanede çalıştı.",
}
each_language = pytest.mark.parametrize("language", MODELS)


@cache
def analyzer(language):
    return hf_mrl.load(MODELS[language])


def analyze(language, text, **options):
    document = analyzer(language)(text, **options)
    assert_offsets_hold(document)
    return document


def forms(document):
    return {token.text: [word.form for word in token.words] for token in document.tokens}


def reading(language, document):
    """Sentences, splits and tags, whichever way the text was written."""
    normalize = analyzer(language).splitter.normalizer.normalize
    return [
        [
            [(normalize(word.form), word.lemma, word.upos, word.feats) for word in token.words]
            for token in s.tokens
        ]
        for s in document.sentences
    ]


@pytest.mark.parametrize(
    ("language", "text", "token"),
    [
        ("tr", "Bize 16 TB'lık bir sunucu lazım.", "TB'lık"),
        ("tr", "Bu dosya PDF'dir.", "PDF'dir"),
        ("he", "שמרתי הכול בDVD ישן.", "בDVD"),
        ("ar", "حفظت الصور بUSB قديم.", "بUSB"),
    ],
)
def test_a_split_invents_no_letters(language, text, token):
    straight, curly = analyze(language, text), analyze(language, text.replace("'", "’"))
    assert "".join(forms(straight)[token]) == token
    assert "".join(forms(curly)[token.replace("'", "’")]) == token.replace("'", "’")
    assert [(word.start, word.end) for word in straight.words] == [
        (word.start, word.end) for word in curly.words
    ]


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        ("he", "טסנו מMalmö לKraków.", ["Malmö", "Kraków"]),
        ("ar", "زرنا Malmö وKraków.", ["Malmö", "Kraków"]),
        ("tr", "Sonra Tromsø ve Αθήνα gezildi.", ["Tromsø", "Αθήνα"]),
    ],
)
def test_unseen_letters_are_copied(language, text, names):
    words = analyze(language, text).words
    assert set(names) <= {word.form for word in words}
    assert set("".join(word.form + (word.lemma or "") for word in words)).isdisjoint("<>\ufffd")


@pytest.mark.parametrize(
    ("language", "text", "token", "spans"),
    [
        ("he", "הם נשארו בביתם כל היום.", "בביתם", ["ב", "בית", "", "ם"]),
        ("ar", "اتصل الرجل بأسرته أمس.", "بأسرته", ["ب", "أسرت", "ه"]),
        ("tr", "Bu konu çok önemlidir.", "önemlidir", ["önemli", "dir"]),
    ],
)
def test_words_tile_their_token(language, text, token, spans):
    (found,) = (each for each in analyze(language, text).tokens if each.text == token)
    assert [word.text for word in found.words] == spans


@pytest.mark.parametrize(
    ("language", "marked", "plain"),
    [
        ("he", "הַיֶּלֶד כָּתַב מִכְתָּב לַמּוֹרָה.", "הילד כתב מכתב למורה."),
        ("ar", "كَتَبَ الوَلَدُ دَرْسَهُ بِقَلَمٍ جَدِيـــدٍ.", "كتب الولد درسه بقلم جديد."),
        ("tr", unicodedata.normalize("NFD", PLAIN["tr"]), PLAIN["tr"]),
    ],
)
def test_marks_on_letters_change_nothing(language, marked, plain):
    document = analyze(language, marked)
    assert reading(language, document) == reading(language, analyze(language, plain))
    assert not any(
        unicodedata.combining(each[0]) for word in document.words for each in (word.form, word.text) if each
    )


@each_language
def test_direction_marks_change_nothing(language):
    first, second, *rest = PLAIN[language].split()
    marked = f"\u202b{first}\u200e \u200f \u061c{second} {' '.join(rest)}\u202c"
    assert reading(language, analyze(language, marked)) == reading(
        language, analyze(language, PLAIN[language])
    )


@each_language
def test_a_file_as_windows_saves_it(language):
    clean = f"{PLAIN[language]}\n\n{PLAIN[language]}\n"
    saved = "\ufeff" + clean.replace("\n", "\r\n").replace(" ", "\u00a0", 2).rstrip()
    assert reading(language, analyze(language, saved)) == reading(language, analyze(language, clean))


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("he", ["פרופ' א. לוי הגיע בשעה 9:15.", "מי חיכה לו?", "איזו הפתעה!", "איש לא ידע."]),
        ("ar", ["وصل د. كمال إلى المطار.", "من كان ينتظره؟", "لم يأت أحد."]),
        ("tr", ["Doç. Dr. Su 2. kata çıktı.", "Orada kim vardı?", "Kalem, silgi vb. şeyler yoktu."]),
    ],
)
def test_sentences(language, sentences):
    document = analyze(language, " ".join(sentences))
    assert [document.text[each.start : each.end] for each in document.sentences] == sentences


@each_language
def test_the_final_full_stop_is_a_token(language):
    document = analyze(language, PLAIN[language])
    assert (document.tokens[-1].text, document.words[-1].upos) == (".", "PUNCT")
    rows = [line.split("\t") for line in document.to_conllu().splitlines() if "\t" in line]
    assert next(row[1] for row in rows if "SpaceAfter=No" in row[9]) == document.tokens[-2].text


@each_language
def test_a_batch_changes_nothing(language):
    texts = [PLAIN[language], PLAIN[language].split()[0], f"{PLAIN[language][:-1]}, {PLAIN[language]}"]
    alone = {text: analyze(language, text).to_dict()["sentences"] for text in texts}
    for order in permutations(texts):
        for text, document in zip(order, analyzer(language)(order), strict=True):
            assert [s["tokens"] for s in document.to_dict()["sentences"]] == [
                s["tokens"] for s in alone[text]
            ]


@each_language
def test_empty_texts_keep_their_places(language):
    documents = analyzer(language)(["", "\t \r\n", PLAIN[language]])
    assert [len(document.sentences) for document in documents] == [0, 0, 1]


@each_language
def test_documents_keep_their_own_offsets(language):
    text = PLAIN[language]
    first, second = analyzer(language)([f"{text}\n\n{text}", text])
    assert [sentence.start for sentence in first.sentences + second.sentences] == [0, len(text) + 2, 0]


@pytest.mark.parametrize(
    ("language", "tokens", "split"),
    [
        ("he", ["המורה", "נסעה", "לירושלים", "."], "לירושלים"),
        ("ar", ["رحب", "الوزير", "بالقرار", "."], "بالقرار"),
        ("tr", ["Masadaki", "kitap", "yeni", "."], "Masadaki"),
    ],
)
def test_given_tokens_are_kept_and_split(language, tokens, split):
    document = analyzer(language).tokens([tokens])
    assert [token.text for token in document.tokens] == tokens
    assert len(forms(document)[split]) == 2


@pytest.mark.parametrize(
    ("language", "text", "hashtag"),
    [
        ("he", "כתבו אל {} עוד היום", "#בבוקר_טוב"),
        ("ar", "اكتبوا إلى {} اليوم", "#بالتوفيق"),
        ("tr", "Bugün {} yazın", "#güzeldir"),
    ],
)
def test_links_emoji_times_and_prices_stay_whole(language, text, hashtag):
    whole = ["shop.example.net/x?id=7&y=2", "dana@example.org", hashtag, "🧑🏽\u200d🚀", "23:45", "$1,250.99"]
    document = analyze(language, text.format(" ".join(whole)))
    assert len(document.sentences) == 1
    assert [forms(document)[token] for token in whole] == [[token] for token in whole]


MULTIWORD = conllu("""
    # sent_id = s1
    # text = Oda sıcaktı.
    1   Oda     oda   NOUN  _ _ 2 nsubj _ _
    2-3 sıcaktı _     _     _ _ _ _     _ SpaceAfter=No
    2   sıcak   sıcak ADJ   _ _ 0 root  _ _
    3   tı      i     AUX   _ _ 2 cop   _ _
    4   .       .     PUNCT _ _ 2 punct _ _
""")


@pytest.mark.parametrize("language", [None, *MODELS])
def test_range_lines_survive_conllu_and_json(language, tmp_path):
    text = analyze(language, PLAIN[language]).to_conllu() if language else MULTIWORD
    (tmp_path / "in.conllu").write_bytes(text.encode())
    (document,) = hf_mrl.read_conllu(tmp_path / "in.conllu")
    assert document.to_conllu() == text
    assert hf_mrl.Document.from_dict(json.loads(json.dumps(document.to_dict()))).to_conllu() == text
    assert not conllu_errors(text)


@each_language
def test_confidence_and_alternatives(language):
    ranked = analyze(language, PLAIN[language], n_best=3)
    assert any(len(token.alternatives) > 1 for token in ranked.tokens)
    for token, default in zip(ranked.tokens, analyze(language, PLAIN[language]).tokens, strict=True):
        scores = [alternative.score for alternative in token.alternatives]
        assert 0 <= token.score <= 1 and scores == sorted(scores, reverse=True)
        assert token.alternatives[0].words == default.words
        assert len({repr(alternative.words) for alternative in token.alternatives}) == len(scores)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("he", 'היא עובדת ב"מכון" של מד״א.', ["ב", '"', "מכון", '"', "של", "מד״א"]),
        ("he", "היא עובדת ב“מכון” של מד״א.", ["ב", "“", "מכון", "”", "של", "מד״א"]),
        ("ar", "وصف الخطة ب«الجريئة» أمس.", ["ب", "«", "الجريئة", "»", "أمس"]),
    ],
)
def test_a_quotation_after_a_prefix(language, text, expected):
    assert [word.form for word in analyze(language, text).words][2:-1] == expected


def test_a_maqaf_parts_pointed_words():
    document = analyze("he", "הֵם עָבְדוּ יָד־בְּיָד בְּבֵית־סֵפֶר.")
    assert [token.text for token in document.tokens][2:-1] == ["יָד", "־", "בְּיָד", "בְּבֵית", "־", "סֵפֶר"]
    assert [word.upos for word in document.words if word.text == "־"] == ["PUNCT", "PUNCT"]


def test_turkish_capitals_lower_to_the_right_i():
    document = analyze("tr", "ILIK su içti. İNSAN bazen yorulur.")
    assert not any("\u0307" in word.lemma for word in document.words)
    lemmas = {token.text: token.words[0].lemma for token in document.tokens}
    assert (lemmas["ILIK"], lemmas["İNSAN"]) == ("ılık", "insan")


def test_a_geresh_stays_in_its_word():
    found = forms(analyze("he", "ז׳אן קנה ג'ינס בצ'ילה."))
    assert (found["ז׳אן"], found["ג'ינס"], found["בצ'ילה"]) == (["ז׳אן"], ["ג'ינס"], ["ב", "צ'ילה"])


@pytest.mark.parametrize(
    ("language", "text", "prefixes", "numbers"),
    [
        ("he", "הספרייה הוקמה ב-2004 ומשרתת כ־7,300 קוראים.", ["ב", "כ"], ["2004", "7,300"]),
        ("ar", "بيع المنزل بـ7,300 دولار عام ٢٠٠٤.", ["بـ"], ["7,300", "٢٠٠٤"]),
        ("tr", "Kütüphane 2004 yılında 7.300 kitap aldı.", [], ["2004", "7.300"]),
    ],
)
def test_numbers_and_their_prefixes(language, text, prefixes, numbers):
    tags = {word.form: word.upos for word in analyze(language, text).words}
    assert [tags[form] for form in numbers] == ["NUM"] * len(numbers)
    for form in prefixes:
        # The treebank has both tags for "about" before a hyphen and a number.
        assert tags[form] in (("ADP", "ADV") if form == "כ" else ("ADP",))


def test_hebrew_prefixes_before_a_hyphen_are_split():
    words = analyze("he", "הוא עבד ב-Intel וב-Google.").words
    assert [(word.form, word.upos) for word in words][5:8] == [("ו", "CCONJ"), ("ב", "ADP"), ("-", "PUNCT")]


@each_language
def test_nothing_long_is_truncated(language):
    words = PLAIN[language][:-1].split() * 300
    text = " ".join([*words, words[0] * 2000])
    assert [token.text for token in analyze(language, text).tokens] == text.split()
