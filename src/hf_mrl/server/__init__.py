"""Analysers behind HTTP: our own JSON, UDPipe's REST protocol, and a page. It needs the `server` extra."""
