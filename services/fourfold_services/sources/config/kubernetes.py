"""Reads Kubernetes manifests, as one note for each resource."""

import re

from fourfold.errors import InputError
from fourfold.model.drafts import Draft
from fourfold_services.sources import json_fields, parts, yaml_loading
from fourfold_services.sources.config.config_drafts import config_draft
from fourfold_services.sources.files import Reader, Reading, SourceFile

TEMPLATE = "a template, which is not YAML until it is rendered"
#: A resource of one of these kinds is taken to have the name of its service.
_WORKLOAD_KINDS = (
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "Service",
    "CronJob",
    "Job",
    "Pod",
    "Rollout",
)
_NOT_SETTINGS = ("apiVersion", "kind", "metadata", "status", "sops")


def read(file: SourceFile) -> Reading:
    if not all(re.search(rf"^{key}:", file.text, re.M) for key in ("apiVersion", "kind")):
        return Reading()
    try:
        documents = yaml_loading.load_documents(file.text)
    except InputError:
        if re.search(r"\{[{%]|<%|%\{", file.text):
            return Reading(passed_over=TEMPLATE)
        raise
    document_texts = re.split(r"^---.*$", file.text, flags=re.M)
    drafts = [
        _resource_draft(file, resource, document_texts)
        for document in documents
        for resource in json_fields.items(document, "items") or [document]
        if json_fields.text(resource, "kind") and json_fields.text(resource, "metadata", "name")
    ]
    return Reading(parts.deduplicate(drafts))


def _resource_draft(file: SourceFile, resource: object, document_texts: list[str]) -> Draft:
    kind, metadata = json_fields.text(resource, "kind"), json_fields.mapping(resource, "metadata")
    name, namespace = json_fields.text(metadata, "name"), json_fields.text(metadata, "namespace")
    settings = {k: v for k, v in json_fields.mapping(resource).items() if k not in _NOT_SETTINGS}
    if "secret" in kind.lower():
        spec = json_fields.mapping(settings.pop("spec", None))
        settings = {k: v for k, v in settings.items() if k.lower().endswith("data")}
        settings |= {"secret": spec} if spec else {}
    elif kind == "CustomResourceDefinition":
        settings = {"names": json_fields.mapping(resource, "spec", "names")}
    labels = json_fields.mapping(metadata, "labels")
    app = json_fields.text(labels, "app.kubernetes.io/name") or json_fields.text(labels, "app")
    return config_draft(
        file,
        f"Kubernetes {kind} {name}" + (f" in {namespace}" if namespace else ""),
        settings,
        part="/".join(filter(None, (kind, namespace, name))),
        service=app or (name if kind in _WORKLOAD_KINDS else ""),
        namespace=namespace,
        source_text=next((s for s in document_texts if f"kind: {kind}\n" in s and name in s), ""),
    )


READER = Reader("configuration", yaml_loading.accepts, read)
