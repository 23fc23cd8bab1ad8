"""The encoder, the heads and parsers, decoding and the saved model."""

import os

# ONNX Runtime reads this variable when it is imported, and otherwise reports each use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
