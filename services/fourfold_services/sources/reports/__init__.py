"""What test runs and CODEOWNERS say about the code."""
