"""Reads CI workflows, as one note for each file, since a file's jobs run together."""

import re
from pathlib import PurePosixPath

from fourfold_services.sources import json_fields, yaml_loading
from fourfold_services.sources.config.config_drafts import config_draft
from fourfold_services.sources.files import Reader, Reading, SourceFile

_SYSTEMS = {
    "GitHub Actions": r"(?:^|/)\.(?:github|gitea|forgejo)/workflows/[^/]+$",
    "GitLab CI": r"gitlab-ci\.ya?ml$|(?:^|/)\.gitlab/ci/",
    "CircleCI": r"(?:^|/)\.circleci/config\.ya?ml$",
    "Azure Pipelines": r"(?:^|/)azure-pipelines[^/]*$",
    "Bitbucket Pipelines": r"(?:^|/)bitbucket-pipelines\.ya?ml$",
}


def read(file: SourceFile) -> Reading:
    if not (system := _system(file.path, file.text)):
        return Reading()
    # GitLab puts a header in a document of its own.
    if not (
        workflow := json_fields.mapping(
            next(reversed(yaml_loading.load_documents(file.text)), None)
        )
    ):
        return Reading(passed_over="empty")
    name = json_fields.text(workflow, "name") or file.path.stem.lstrip(".")
    # The suffix keeps a job called `test` from being taken for a setting that may hold secrets.
    jobs = {
        f"{job} job": each for job, each in json_fields.mapping(workflow.pop("jobs", None)).items()
    }
    for key, value in list(workflow.items()):
        if system == "GitLab CI" and json_fields.mapping(value).keys() & {
            "script",
            "stage",
            "extends",
        }:
            jobs[f"{key} job"] = workflow.pop(key)
    workflow.pop("name", None)
    title = f"{system} workflow {name}"
    return Reading([config_draft(file, title, workflow | jobs)])


def _system(path: PurePosixPath, text: str) -> str | None:
    if system := next((s for s, place in _SYSTEMS.items() if re.search(place, str(path))), None):
        return system
    # A workflow that is ingested on its own lacks the folder that identifies it.
    is_action = re.search(r"^jobs:", text, re.M) and re.search(r"^ +runs-on:", text, re.M)
    return "GitHub Actions" if is_action else None


READER = Reader("configuration", yaml_loading.accepts, read)
