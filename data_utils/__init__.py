"""Sentences and their graphs: formats, vocabularies, batches, graph builders and metrics."""

from data_utils.errors import SdpError
from data_utils.formats import read, write
from data_utils.sentence import Edge, Sentence, Token

__all__ = ["Edge", "SdpError", "Sentence", "Token", "read", "write"]
