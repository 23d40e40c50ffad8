"""Keeps a memory up to date with repositories, folders, files and other services."""

from fourfold_services.ingest.freshness import behind
from fourfold_services.ingest.report import IngestReport, Progress, Skipped
from fourfold_services.ingest.run import ingest

__all__ = ["IngestReport", "Progress", "Skipped", "behind", "ingest"]
