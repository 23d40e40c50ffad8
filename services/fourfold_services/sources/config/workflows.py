"""CI workflows: one note a file, since its jobs run as one."""

import re
from pathlib import PurePosixPath

from fourfold_services.sources import loose, yamls
from fourfold_services.sources.config.describing import config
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
    if not (workflow := loose.table(next(reversed(yamls.documents(file.text)), None))):
        return Reading(passed_over="empty")
    name = loose.text(workflow, "name") or file.path.stem.lstrip(".")
    # Jobs are named by their authors, and one called `test` is no private setting.
    jobs = {f"{job} job": each for job, each in loose.table(workflow.pop("jobs", None)).items()}
    for key, value in list(workflow.items()):
        if system == "GitLab CI" and loose.table(value).keys() & {"script", "stage", "extends"}:
            jobs[f"{key} job"] = workflow.pop(key)
    workflow.pop("name", None)
    title = f"{system} workflow {name}"
    return Reading([config(file, title, workflow | jobs, written=file.text)])


def _system(path: PurePosixPath, text: str) -> str | None:
    if system := next((s for s, place in _SYSTEMS.items() if re.search(place, str(path))), None):
        return system
    # Read on its own, a workflow has lost the folder that tells what it is.
    is_action = re.search(r"^jobs:", text, re.M) and re.search(r"^ +runs-on:", text, re.M)
    return "GitHub Actions" if is_action else None


READER = Reader("configuration", yamls.accepts, read)
