"""Local embedding through ONNX Runtime."""
