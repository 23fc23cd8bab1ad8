"""The encoder, the heads and parsers, decoding and the saved model."""

import os

# ONNX Runtime reads this as it is imported. Without it, it reports each use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
