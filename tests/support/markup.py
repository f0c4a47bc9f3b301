"""HTML as a browser would take it apart."""

from html.parser import HTMLParser

_TAGS = set("html head meta title style body section h2 bdi p div span b small details summary".split())  # noqa: SIM905
_TAGS |= {"mark", "svg", "g", "path", "rect", "text"}
_ATTRIBUTES = {"class", "dir", "lang", "charset", "http-equiv", "name", "content"}
_ATTRIBUTES |= {"width", "height", "x", "y", "rx", "d", "role", "aria-label", "tabindex"}


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.texts, self.open = [], [], [], []
        self._forms = []
        self.feed(markup)
        self.close()
        assert not self.open

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.append(dict(attrs))
        if tag != "meta":
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.texts.append(data)
        if self.open[-1:] == ["text"] and "form" in self.attributes[-1]["class"]:
            self._forms.append((int(self.attributes[-1]["x"]), data))

    def drawn_words(self):
        """Those of its tree, from left to right."""
        return [form for _, form in sorted(self._forms)]

    @property
    def is_inert(self):
        """Nothing in it runs or is fetched."""
        return set(self.tags) <= _TAGS and all(each.keys() <= _ATTRIBUTES for each in self.attributes)
