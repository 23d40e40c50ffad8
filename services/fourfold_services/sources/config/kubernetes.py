"""Kubernetes manifests: one note a resource."""

import re

from fourfold.errors import InputError
from fourfold.model.drafts import Draft
from fourfold_services.sources import loose, parts, yamls
from fourfold_services.sources.config.describing import config
from fourfold_services.sources.files import Reader, Reading, SourceFile

TEMPLATE = "a template, which is not YAML until it is rendered"
_SERVING = ("Deployment", "StatefulSet", "DaemonSet", "Service", "CronJob", "Job", "Pod", "Rollout")
_NOT_SETTINGS = ("apiVersion", "kind", "metadata", "status", "sops")


def read(file: SourceFile) -> Reading:
    if not all(re.search(rf"^{key}:", file.text, re.M) for key in ("apiVersion", "kind")):
        return Reading()
    try:
        documents = yamls.documents(file.text)
    except InputError:
        if re.search(r"\{[{%]|<%|%\{", file.text):
            return Reading(passed_over=TEMPLATE)
        raise
    stretches = re.split(r"^---.*$", file.text, flags=re.M)
    drafts = [
        _resource(file, resource, stretches)
        for document in documents
        for resource in loose.items(document, "items") or [document]
        if loose.text(resource, "kind") and loose.text(resource, "metadata", "name")
    ]
    return Reading(parts.distinct(drafts))


def _resource(file: SourceFile, resource: object, stretches: list[str]) -> Draft:
    kind, about = loose.text(resource, "kind"), loose.table(resource, "metadata")
    name, namespace = loose.text(about, "name"), loose.text(about, "namespace")
    settings = {k: v for k, v in loose.table(resource).items() if k not in _NOT_SETTINGS}
    if "secret" in kind.lower():
        spec = loose.table(settings.pop("spec", None))
        settings = {k: v for k, v in settings.items() if k.lower().endswith("data")}
        settings |= {"secret": spec} if spec else {}
    elif kind == "CustomResourceDefinition":
        settings = {"names": loose.table(resource, "spec", "names")}
    labels = loose.table(about, "labels")
    app = loose.text(labels, "app.kubernetes.io/name") or loose.text(labels, "app")
    return config(
        file,
        f"Kubernetes {kind} {name}" + (f" in {namespace}" if namespace else ""),
        settings,
        part="/".join(filter(None, (kind, namespace, name))),
        service=app or (name if kind in _SERVING else ""),
        namespace=namespace,
        written=next((s for s in stretches if f"kind: {kind}\n" in s and name in s), ""),
    )


READER = Reader("configuration", yamls.accepts, read)
