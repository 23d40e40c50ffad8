"""Gives the reason for skipping a YAML file that no other reader recognises."""

from fourfold_services.sources import yaml_loading
from fourfold_services.sources.files import Reader, Reading, SourceFile


def read(file: SourceFile) -> Reading:
    return Reading(passed_over="YAML that is not a Compose, Kubernetes, CI or Doorstop file")


READER = Reader("configuration", yaml_loading.accepts, read)
