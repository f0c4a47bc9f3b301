import json
import pickle
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.lattice_samples import DATA, needs_data
from support.treebanks import treebank

import hf_mrl
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter


def shown(splitter, text):
    return " ¶ ".join(" ".join(sentence.tokens) for sentence in splitter.split(text))


def fitted(lines, language=None, **options):
    return Splitter.fit(treebank(lines * 6), Normalizer(language), **options)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("he", "ירד גשם. נשארנו בבית! ואתם?", "ירד גשם . ¶ נשארנו בבית ! ¶ ואתם ?"),
        ("he", 'שמעתי ב"גלים" על המנכ״ל.', 'שמעתי ב"גלים " על המנכ״ל .'),
        ("he", "מ-1984 ועד ל־3,200 ב-Intel", "מ - 1984 ועד ל ־ 3,200 ב - Intel"),
        ("he", "פרופ' ברקוביץ' אמר 'די לרעש' ויצא", "פרופ' ברקוביץ' אמר ' די לרעש ' ויצא"),
        ("he", "כתב ב'מעריב' ובעמ' 3", "כתב ב'מעריב ' ובעמ' 3"),
        ("he", "ש. י. עגנון בא ביום ג. מחר נדבר.", "ש. י. עגנון בא ביום ג . ¶ מחר נדבר ."),
        ("he", '"מתי?" שאלה. "מחר." הלכנו.', '" מתי ? " שאלה . ¶ " מחר . " ¶ הלכנו .'),
        ("he", "כך נקבע.[12] מאז חלפו שנים.", "כך נקבע . [ 12 ] ¶ מאז חלפו שנים ."),
        ("he", "מעולה! 👏🏽👏🏽 נתראה", "מעולה ! 👏🏽 👏🏽 ¶ נתראה"),
        ("he", "1. לקנות חלב ב-₪6.90 עד 18:45.", "1. לקנות חלב ב - ₪6.90 עד 18:45 ."),
        ("ar", "وصل د. سمير. هل رأيته؟ نعم", "وصل د. سمير . ¶ هل رأيته ؟ ¶ نعم"),
        ("ar", "بني عام 900 م. وهدم لاحقا", "بني عام 900 م . ¶ وهدم لاحقا"),
        ("ar", "(انظر www.site.org/a_(b)?x=1)، #يوم_سعيد", "( انظر www.site.org/a_(b)?x=1 ) ، #يوم_سعيد"),
        ("tr", "Doç. Dr. M. Kaya 3. kata çıktı. Oturdu.", "Doç. Dr. M. Kaya 3. kata çıktı . ¶ Oturdu ."),
        ("tr", "II. Mahmut 19. Yüzyıl'da yaşadı.", "II. Mahmut 19. Yüzyıl'da yaşadı ."),
        (
            "tr",
            "Yıl 1999. Elma vb. aldık, armut vs. Döndük.",
            "Yıl 1999 . ¶ Elma vb. aldık , armut vs. ¶ Döndük .",
        ),
        ("tr", "Av. Can geldi. İşte av. Vurdu.", "Av. Can geldi . ¶ İşte av . ¶ Vurdu ."),
        ("tr", "Ak A.Ş.'nin 09.30'da site.com'a", "Ak A.Ş.'nin 09.30'da site.com'a"),
        ("tr", "Geldi mi? dedi.Sonra sustu", "Geldi mi ? dedi . ¶ Sonra sustu"),
        (None, "EU:n well-known U.S. plan—no.", "EU:n well-known U.S. plan — no ."),
        (None, "पानी ठंडा है। चलो॥", "पानी ठंडा है । ¶ चलो ॥"),
        (None, "می\u200cروم۔ ቤት፡ነው። እሺ", "می\u200cروم ۔ ¶ ቤት ፡ ነው ። ¶ እሺ"),
        (None, "下雨了。“走吧！”好", "下雨了 。 ¶ “ 走吧 ！ ” ¶ 好"),
        (None, "🇮🇱🇹🇷👨\u200d👩\u200d👧2\ufe0f\u20e3", "🇮🇱 🇹🇷 👨\u200d👩\u200d👧 2\ufe0f\u20e3"),
    ],
)
def test_rules(language, text, expected):
    assert shown(Splitter(Normalizer(language)), text) == expected


def test_only_a_blank_line_ends_a_paragraph():
    sentences = Splitter(Normalizer()).split("One\ntwo\r\n \r\nThree. Four")
    assert sentences == [
        (["One", "two"], [0, 4], True),
        (["Three", "."], [12, 17], True),
        (["Four"], [19], False),
    ]


def test_tokenize_keeps_one_sentence():
    splitter = Splitter(Normalizer("tr"))
    assert splitter.tokenize("Dr. Su geldi.\n\nGitti.").tokens == ["Dr.", "Su", "geldi", ".", "Gitti", "."]
    assert splitter.tokenize(" \n").tokens == []


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("\u200fא\u200e, \u200f ב", ["\u200fא\u200e", ", \u200f", "ב"]),
        ("\ufeff \u200f א", ["\ufeff \u200f א"]),
        ("جدا \u064bثم", ["جدا \u064b", "ثم"]),
        ("\u200f", ["\u200f"]),
    ],
)
def test_stray_marks_join_a_neighbour(text, tokens):
    assert Splitter(Normalizer()).tokenize(text).tokens == tokens


def test_learns_elision_and_hyphens():
    splitter = fitted(["Voici l'|eau d'|ici|.", "Il a l'|air sous|-|marin|.", "C'|est aujourd'hui|."])
    assert (
        shown(splitter, "Vois l'arbre aujourd'hui, porte-clés.")
        == "Vois l' arbre aujourd'hui , porte - clés ."
    )


def test_learns_a_cut_between_letters():
    splitter = fitted(["I do|n't know|.", "She is|n't here|.", "We ca|n't go|."])
    assert shown(splitter, "They didn’t run.") == "They did n’t run ."


def test_learns_abbreviations_and_ordinals():
    splitter = fitted(
        ["Wir sahen bzw. Anna sah es|.", "Am 3. Mai kam er|.", "Es war der 12. Juli|.", "Gut|."]
    )
    assert shown(splitter, "Er bzw. Otto kam am 7. Juni. Gut.") == "Er bzw. Otto kam am 7. Juni . ¶ Gut ."


def test_learns_text_without_spaces():
    splitter = fitted(["我们|喜欢|音乐|。|", "他|学习|历史|。|", "老师|喜欢|学生|。|", "学生|学习|音乐|。|"])
    assert shown(splitter, "他喜欢历史。我们学习音乐。") == "他 喜欢 历史 。 ¶ 我们 学习 音乐 。"


def test_learns_spaces_inside_tokens():
    splitter = fitted(["Il a 10~000 livres|.", "En 1990 il a 25~300 amis|.", "Page 12 13 ici|."])
    assert splitter.tokenize("Voici 42 500 pas.").tokens == ["Voici", "42 500", "pas", "."]


def test_learns_other_ends_of_sentences():
    assert shown(fitted(["Τι θέλεις|;", "Πού πας|;", "Εδώ|."]), "Ποιος ήρθε; Εγώ.") == "Ποιος ήρθε ; ¶ Εγώ ."
    assert shown(fitted(["Good morning all", "See you soon"]), "Come in Sit down") == "Come in ¶ Sit down"


def test_headings_do_not_teach_that_a_sentence_ends_anywhere():
    splitter = fitted(["Early life", "He was born|.", "Notes (|2012|)", "He left|.", "He came back|."])
    assert len(splitter.split("In his life He wrote Notes (2012) He says.")) == 1


@pytest.mark.parametrize(
    ("model", "text"),
    [("he", "דנה לוי (נולדה ב-1987) היא זמרת."), ("tr", "Bu karara Başbakan ve dükkânın sahibi tuz ekledi.")],
)
def test_the_shipped_models_end_no_sentence_before_its_stop(model, text):
    assert len(hf_mrl.load(model).splitter.split(text)) == 1


def test_no_treebank_cuts_times_prices_or_links():
    splitter = fitted(["At 10|:|30 pay $|4|.|50 on shop|.|com now|."])
    assert shown(splitter, "At 11:45 pay $7.25 on cafe.com now.") == "At 11:45 pay $7.25 on cafe.com now ."


def test_arabic_gets_real_sentences_from_a_treebank_of_paragraphs():
    splitter = fitted(["جاء الولد|. ثم ذهب|. ثم نام|."], "ar", learn_sentence_ends=False)
    assert shown(splitter, "جاء الولد. ثم ذهب.") == "جاء الولد . ¶ ثم ذهب ."


def test_an_empty_treebank_leaves_the_rules():
    assert shown(Splitter.fit([], Normalizer()), "Yes. No.") == "Yes . ¶ No ."


def test_survives_json_and_pickle():
    splitter = fitted(["Voici l'|eau|.", "I do|n't know|."], "fr")
    for copy in (
        Splitter.from_dict(json.loads(json.dumps(splitter.to_dict()))),
        pickle.loads(pickle.dumps(splitter)),
    ):
        assert copy.normalizer.language == "fr"
        assert shown(copy, "l'ami don't") == "l' ami do n't"


@pytest.mark.parametrize("unit", ["a", "a.", "\u0323\u0301", "a@", "http://a(", "🇮", " \u200f", '? " '])
def test_long_runs_are_passed_through(unit):
    text = "x" + unit * (30_000 // len(unit))
    tokens = [token for sentence in Splitter(Normalizer()).split(text) for token in sentence.tokens]
    assert "".join(tokens).replace(" ", "") == text.replace(" ", "")


SPLITTERS = [
    *(Splitter(Normalizer(language)) for language in ("he", "ar", "tr")),
    fitted(["ab|c אב|ג|;", "a~b c|ab א~ב"]),
]
FRAGMENTS = [
    *" \n\r\t\u00a0\u2029.!?\"'’(),-:#@/$1aAbאבגم\u05b8\u0301\u200f\u200d\u0640…。😀",
    "a.com",
    "Dr",
    " ",
]


@settings(max_examples=400, deadline=None)
@given(st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join), st.sampled_from(SPLITTERS))
def test_tokens_cover_any_text_in_order(text, splitter):
    sentences = splitter.split(text)
    assert all(sentence.tokens for sentence in sentences)
    for group in sentences, [splitter.tokenize(text)]:
        end = 0
        for sentence in group:
            for token, start in zip(sentence.tokens, sentence.starts, strict=True):
                assert start >= end and not text[end:start].strip()
                assert token and token == token.strip() == text[start : start + len(token)]
                assert len(token.splitlines()) == 1 and "\t" not in token
                end = start + len(token)
        assert not text[end:].strip()


WORDS = [
    "שלום",
    "ג'ק",
    "ה'",
    "ב",
    "أكل",
    "د",
    "Şti",
    "İş",
    "Dr",
    "12",
    ".",
    ". ",
    "? ",
    " ",
    " ",
    '"',
    "-",
    ", ",
]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12), st.sampled_from(SPLITTERS[:3]))
def test_the_way_of_writing_changes_nothing(words, splitter):
    def read(text):
        return [splitter.normalizer.normalize_all(sentence.tokens) for sentence in splitter.split(text)]

    text = "x " + "".join(words)
    expected = read(text)
    assert read(unicodedata.normalize("NFD", text)) == expected
    assert read(text.replace('"', "”").replace("'", "׳").replace(" ", "\u00a0")) == expected
    assert read(text.replace("ל", "לָ").replace("ב", "בְּ").replace("ג", "גֶ").replace("د", "دُ")) == expected
    assert read("\ufeffx " + "".join("\u200f" * (word != " ") + word for word in words)) == expected


@needs_data
@pytest.mark.parametrize(
    ("stem", "least_tokens", "least_sentences"),
    [
        ("Hebrew-HTB/he_htb", 99.95, 99),
        ("Arabic-PADT/ar_padt", 99.95, 75),
        ("Turkish-IMST/tr_imst", 99.9, 97),
    ],
)
def test_dev_scores(stem, least_tokens, least_sentences):
    def f1(gold, found):
        return 200 * len(set(gold) & set(found)) / (len(gold) + len(found))

    train, dev = (
        hf_mrl.read_conllu(DATA / f"ud-2.5/UD_{stem}-ud-{part}.conllu") for part in ("train", "dev")
    )
    sentences, normalizer = (s for d in train for s in d.sentences), Normalizer(stem.partition("/")[2][:2])
    splitter = Splitter.fit(sentences, normalizer, learn_sentence_ends="PADT" not in stem)
    gold = [(n, [(t.start, t.text) for t in s.tokens]) for n, d in enumerate(dev) for s in d.sentences]
    found = [
        (n, list(zip(s.starts, s.tokens, strict=True)))
        for n, d in enumerate(dev)
        for s in splitter.split(d.text)
    ]
    assert (
        f1(*([(n, token) for n, tokens in side for token in tokens] for side in (gold, found)))
        >= least_tokens
    )
    assert (
        f1(*([(n, tokens[0][0], tokens[-1]) for n, tokens in side] for side in (gold, found)))
        >= least_sentences
    )
