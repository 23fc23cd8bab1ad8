"""Exporting a network as ONNX graphs. Running the graphs needs only `manifest` from here."""
