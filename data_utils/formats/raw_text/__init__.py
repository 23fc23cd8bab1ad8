"""Cutting English text into paragraphs, sentences and Penn-style words."""
