"""The encoder, the parsers, decoding and the saved model."""
