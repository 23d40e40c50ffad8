"""Checks the memory: the store and its model, or the team service that replaces them."""

import shutil
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from fourfold import FourfoldError, ModelError
from fourfold.admin.doctor import Doctor
from fourfold.admin.flaws import MEANINGS, Flaw
from fourfold.admin.hosting import Host
from fourfold.memory import MemoryAPI, Progress
from fourfold.model import times
from fourfold.stores.damage import DamagedError
from fourfold_services.config.settings import NO_MODEL, is_url
from fourfold_services.doctor.report import Check, State
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.runtime.store_location import NoStoreError

#: Only this many affected records are named. The count covers the rest.
_MAX_NAMED = 20
#: Machines that share a store differ by seconds; a wrong zone or date, by an hour or more.
_MAX_CLOCK_SKEW = timedelta(minutes=30)
_MIN_FREE_BYTES = 100 * 2**20


def checks(project: ProjectContext, repair: bool, progress: Progress) -> Iterator[Check]:
    name = "service" if project.service else "store"
    try:
        with project.open() as memory:
            if project.service:
                yield from _check_service(project, memory)
            else:
                yield from _check_store(project, memory, repair, progress)
    except NoStoreError as error:
        yield Check(name=name, state="warning", says=str(error))
    except DamagedError as error:
        yield _check_from_flaw(Flaw(kind="damaged", where=(str(error.__cause__),)), "problem")
    except FourfoldError as error:
        yield Check(name=name, state="problem", says=str(error))


def _check_service(project: ProjectContext, memory: MemoryAPI) -> Iterator[Check]:
    project_name = memory.status().project
    token = "takes the token" if project.settings.token else "asks for no token"
    says = f"{project.store_name} {token}, for the project {project_name}"
    yield Check(name="service", state="ok", says=says)
    says = "not looked at: run `fourfold doctor` where the service runs"
    yield Check(name="store", state="warning", says=says)
    yield from _check_jobs(memory)


def _check_store(
    project: ProjectContext, memory: MemoryAPI, repair: bool, progress: Progress
) -> Iterator[Check]:
    doctor = Doctor(memory)
    flaws = left = doctor.examine()
    if any(flaw.kind == "damaged" for flaw in flaws):
        yield from (_check_from_flaw(flaw, "problem") for flaw in flaws)
        return
    if repair and flaws:
        left = doctor.repair()
        memory.catch_up(progress, wait=False)
    remaining = {flaw.kind for flaw in left}
    yield from (_check_from_flaw(flaw, "repaired") for flaw in flaws if flaw.kind not in remaining)
    yield from (_check_from_flaw(flaw, "problem") for flaw in left)
    doctor.check_writing()
    says = f"{project.store_name} can be read and written" + ", and is whole" * (not left)
    yield Check(name="store", state="ok", says=says)
    if not is_url(project.store_name):
        free = shutil.disk_usage(Path(project.store_name).parent).free
        if free < _MIN_FREE_BYTES:
            yield Check(name="disk", state="warning", says=f"only {free >> 20} MB are free")
    for what in doctor.unfinished():
        says = f"{what} is running, or was interrupted: if so, run it again"
        yield Check(name="unfinished", state="warning", says=says)
    yield from _check_jobs(memory)
    yield _check_model(project, doctor)
    now, last = project.settings.now or times.now(), doctor.last_recorded
    if last and last - now > _MAX_CLOCK_SKEW:
        says = (
            f"a note was recorded at {last:%Y-%m-%d %H:%M} UTC, and it is now "
            f"{now:%Y-%m-%d %H:%M}: this clock is behind, or its writer's was ahead"
        )
        yield Check(name="clock", state="warning", says=says)
    if grants := Host(memory).grants():
        valid = sum(not (g.revoked or (g.expires and g.expires < now)) for g in grants)
        says = f"{valid} of {len(grants)} are valid" + ", so a service lets nobody in" * (not valid)
        yield Check(name="tokens", state="ok" if valid else "warning", says=says)


def _check_from_flaw(flaw: Flaw, state: State) -> Check:
    says = f"{MEANINGS[flaw.kind]}: {len(flaw.where):,}"
    return Check(name=flaw.kind, state=state, says=says, where=flaw.where[:_MAX_NAMED])


def _check_jobs(memory: MemoryAPI) -> Iterator[Check]:
    for queue in memory.status().jobs:
        if queue.failed:
            says = f"{queue.failed:,} of {queue.stage} have failed so far: {queue.error}"
            yield Check(name="jobs", state="warning", says=says)
        elif queue.stage == "link":
            says = f"{queue.waiting:,} of link wait for a server, an `ingest` or an `import`"
            yield Check(name="jobs", state="warning", says=says)


def _check_model(project: ProjectContext, doctor: Doctor) -> Check:
    if project.settings.model.lower() == NO_MODEL:
        return Check(name="model", state="ok", says="switched off: search goes by words alone")
    try:
        name, here = doctor.check_model()
    except ModelError as error:
        return Check(name="model", state="problem", says=str(error))
    if not here:
        says = f"{name} is not on this machine, and will be downloaded when it is first needed"
        return Check(name="model", state="warning", says=says)
    return Check(name="model", state="ok", says=f"{name} loads, and fits the project's vectors")
