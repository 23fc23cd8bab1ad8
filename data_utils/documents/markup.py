"""Choosing the reader of a document. Each is imported when it is needed, as its library is slow to
import."""

from collections import Counter

from sdp_gnn.data_utils.documents.text import Document
from sdp_gnn.data_utils.files.text_file import TextFile


def opened(file: TextFile, format: str, left_out: Counter[str]) -> Document:
    """The text of a PDF or Word file, or the source of HTML or Markdown."""
    if format == "pdf":
        from sdp_gnn.data_utils.documents.pdf import from_pdf

        return from_pdf(file)
    if format == "docx":
        from sdp_gnn.data_utils.documents.word import from_word

        return from_word(file, left_out)
    from sdp_gnn.data_utils.documents.html import decoded

    return Document([decoded(file) if format == "html" else file.text()], format, file.name)


def without_markup(document: Document, left_out: Counter[str]) -> Document:
    """The visible text. The words that it leaves out are added to `left_out`, by the reason."""
    if document.format == "markdown":
        from sdp_gnn.data_utils.documents.markdown import from_markdown

        return from_markdown(document, left_out)
    if document.format == "html":
        from sdp_gnn.data_utils.documents.html import from_html

        return from_html(document, left_out)
    return document
