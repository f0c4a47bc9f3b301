"""CoNLL-U with everything that a reader could lose."""


def conllu(text):
    """Columns are aligned with spaces here, and "~" is a space inside one."""
    lines = [line.strip() for line in text.strip().splitlines()]
    rows = [line if line.startswith("#") else "\t".join(line.split()).replace("~", " ") for line in lines]
    return "\n".join(rows) + "\n\n"


RICH = conllu(r"""
    # global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC
    # newdoc id = garden
    # sent_id = g1
    # text = הכלב בגינתה.
    #no space, and no key
    0.1 הנה   _    ADV   _  _           _ _     2:advmod _
    1-2 הכלב  _    _     _  Typo=Yes    _ _     _        Translit=hakelev
    1   ה     ה    DET   DT _           2 det   2:det    _
    2   כלב   כלב  NOUN  NN Gender=Masc 0 root  0:root   NER=S-PER|Gloss=dog
    2.1 ישן   ישן  VERB  _  _           _ _     2:acl    CopyOf=2
    2.2 שם    שם   ADV   _  _           _ _     2.1:obl  _
    3-6 בגינתה _   _     _  _           _ _     _        SpaceAfter=No
    3   ב     ב    ADP   _  _           4 case  _        _
    4   גינה_ גינה NOUN  _  _           2 nmod  _        _
    5   _של_  של   ADP   _  _           6 case  _        _
    6   _היא  הוא  PRON  _  _           4 nmod  _        _
    7   .     _    PUNCT _  _           2 punct _        _

    # newpar
    # sent_id = g2
    1   10~000 10~000 NUM _ _ _ _ _ SpacesAfter=\s\t
    2-2 _      _      _   _ _ _ _ _ _
    2   _      _      SYM _ _ _ _ _ _

    # newdoc
    1 Tamam tamam INTJ _ _ 0 root _ SpacesBefore=\s

    1 # # SYM _ _ 0 root _ SpacesAfter=\n
""")
