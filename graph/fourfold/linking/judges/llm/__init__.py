"""The judge that asks a language model, after the reply and within a budget."""
