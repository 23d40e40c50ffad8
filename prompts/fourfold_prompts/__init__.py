"""The LLM judge's instructions. A project overrides one with a file of the same name."""
