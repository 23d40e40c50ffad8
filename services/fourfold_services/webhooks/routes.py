"""The routes that take deliveries."""

from starlette.routing import BaseRoute

from fourfold_services.keeper import Keeper


def webhook_routes(keeper: Keeper) -> list[BaseRoute]:
    return []
