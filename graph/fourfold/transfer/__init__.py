"""Moving notes between stores and clones."""
