"""Runs the upgrade steps on a store or an export that an earlier release wrote.

A step is a module named `step_<number>_<name>` with `apply(store, project, now)`. Steps run in the
order of their names. Each must be safe to run twice, and while other processes run it too: an
interrupted upgrade starts again from the first step.
"""

import pkgutil
from contextlib import suppress
from datetime import datetime
from functools import partial
from importlib import import_module

from fourfold import upgrades
from fourfold.model.times import Clock
from fourfold.stores.damage import DamagedError
from fourfold.stores.interface import Store
from fourfold.stores.records import STORE_PROJECT, UPGRADE_PENDING, Change, StaleError
from fourfold.stores.retrying import retry_on_conflict


def upgrade_store(store: Store, clock: Clock) -> None:
    """Upgrade every project, if a schema migration has marked the store as needing it."""
    if not (mark := store.state(STORE_PROJECT, UPGRADE_PENDING)):
        return
    for project in store.projects():
        if project != STORE_PROJECT:
            # A damaged project must not keep the others, or `doctor`, from opening the store.
            with suppress(DamagedError):
                upgrade_project(store, project, clock())
    # A server of the earlier release renews the mark when it writes. The mark must then stay.
    with suppress(StaleError):
        done = Change(expected_state=dict(mark), state={UPGRADE_PENDING: None})
        store.commit(STORE_PROJECT, done)


def upgrade_project(store: Store, project: str, now: datetime) -> None:
    modules = sorted(module.name for module in pkgutil.iter_modules(upgrades.__path__))
    for name in modules:
        if name.startswith("step_"):
            step = import_module(f"{upgrades.__name__}.{name}")
            retry_on_conflict(partial(step.apply, store, project, now))
