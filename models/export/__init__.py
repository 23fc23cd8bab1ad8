"""Exporting a network as ONNX graphs. Running the graphs needs nothing from here."""
