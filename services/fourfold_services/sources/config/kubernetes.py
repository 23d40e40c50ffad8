"""Reads Kubernetes manifests, as one note for each resource."""

import re

from fourfold.errors import InputError
from fourfold.model.drafts import Draft
from fourfold_services.sources import json_fields, parts, yaml_loading
from fourfold_services.sources.code.outline import Outline, settings_outline
from fourfold_services.sources.config.config_drafts import config_draft, spans_from
from fourfold_services.sources.config.formats import YAML
from fourfold_services.sources.files import Reader, Reading, SourceFile

_KIND = re.compile(r"kind: *[\"']?(\w+)")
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
            return Reading()  # A template, which is read as plain settings.
        raise
    resources = [
        resource
        for document in documents
        for resource in json_fields.items(document, "items") or [document]
        if json_fields.text(resource, "kind") and json_fields.text(resource, "metadata", "name")
    ]
    outline = settings_outline(file.path, file.text, YAML)
    spans = spans_from(outline, _starts(file.text.split("\n"), resources))
    drafts = [
        _resource_draft(file, resource, outline, span)
        for resource, span in zip(resources, spans, strict=True)
    ]
    return Reading(parts.deduplicate(drafts))


def _starts(lines: list[str], resources: list[object]) -> list[int]:
    """Return the line at which each resource starts, or 0 if that is not known."""
    kinds, start = [], 1
    for number, line in enumerate(lines, 1):
        if line.startswith("---"):
            start = number + 1
        if kind := _KIND.match(line):
            kinds.append((kind[1], start))
    remaining = iter(kinds)
    starts = [
        next((at for kind, at in remaining if kind == json_fields.text(resource, "kind")), 0)
        for resource in resources
    ]
    # The items of a `List` are not told apart, so the first has all the comments.
    return starts if any(starts) else [int(index == 0) for index in range(len(starts))]


def _resource_draft(
    file: SourceFile, resource: object, outline: Outline, span: tuple[int, int]
) -> Draft:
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
        outline=outline,
        span=span,
    )


READER = Reader("configuration", yaml_loading.accepts, read)
