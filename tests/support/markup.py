"""HTML as a browser would take it apart."""

from html.parser import HTMLParser

_TAGS = set("html head meta title style body section h2 bdi p div span b small details summary".split())  # noqa: SIM905
_ATTRIBUTES = {"class", "dir", "lang", "charset", "http-equiv", "name", "content"}


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.texts, self.open = [], [], [], []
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

    @property
    def is_inert(self):
        """Nothing in it runs or is fetched."""
        return set(self.tags) <= _TAGS and all(each.keys() <= _ATTRIBUTES for each in self.attributes)
