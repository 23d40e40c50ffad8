"""The routes of the page and its API."""

from starlette.routing import BaseRoute

from fourfold_services.keeper import Keeper


def web_routes(keeper: Keeper) -> list[BaseRoute]:
    return []
