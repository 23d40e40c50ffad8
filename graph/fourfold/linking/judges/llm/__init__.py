"""The judge that asks a language model. It runs after a write has returned, within a budget."""
