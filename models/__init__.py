"""The encoder, the heads and parsers, decoding and the saved model."""
