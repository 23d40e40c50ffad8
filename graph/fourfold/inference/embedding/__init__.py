"""Local embedding through ONNX Runtime."""

import os

# It reports on the machine to Microsoft as it is imported, sooner than any call could stop it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
