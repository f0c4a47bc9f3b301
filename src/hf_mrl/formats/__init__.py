"""Readers and writers of files."""

from hf_mrl.documents import CONVERSIONS
from hf_mrl.formats import conllu_writer, dicts, segments, table, terms, view

CONVERSIONS.update(
    to_dict=dicts.document_to_dict,
    from_dict=dicts.document_from_dict,
    conllu=conllu_writer.format_conllu,
    rows=table.document_rows,
    terms=terms.document_terms,
    term_spans=terms.term_spans,
    segments=segments.segment,
    html=view.format_html,
    notebook=view.notebook_html,
)
