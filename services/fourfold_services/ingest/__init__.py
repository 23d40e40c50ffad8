"""Keeping a memory up to date with repositories, folders and files."""

from fourfold_services.ingest.freshness import behind
from fourfold_services.ingest.report import Progress, Report, Skipped
from fourfold_services.ingest.run import ingest

__all__ = ["Progress", "Report", "Skipped", "behind", "ingest"]
