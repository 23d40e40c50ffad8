"""Turns text into vectors, by default on this machine with ONNX Runtime."""

import os

# ONNX Runtime sends telemetry to Microsoft as it is imported, before any call could turn that off.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
