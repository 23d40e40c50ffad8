"""Gives the reason for skipping a YAML file that no other reader recognises."""

from fourfold_services.sources import yamls
from fourfold_services.sources.files import Reader, Reading, SourceFile


def read(file: SourceFile) -> Reading:
    return Reading(passed_over="YAML that is no Compose, Kubernetes, CI or Doorstop file")


READER = Reader("configuration", yamls.accepts, read)
