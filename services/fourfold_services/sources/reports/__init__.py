"""Reads test reports, coverage reports and CODEOWNERS files."""
