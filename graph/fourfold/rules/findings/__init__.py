"""Findings: warnings that notes of different domains disagree."""
