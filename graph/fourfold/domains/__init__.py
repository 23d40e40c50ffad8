"""The four domains, as declarations."""

from fourfold.domains.architecture import ARCHITECTURE
from fourfold.domains.code import CODE
from fourfold.domains.declaration import Domain
from fourfold.domains.infrastructure import INFRASTRUCTURE
from fourfold.domains.requirements import REQUIREMENTS
from fourfold.model.vocabulary import DomainName

DOMAINS: dict[DomainName, Domain] = {
    domain.name: domain for domain in (REQUIREMENTS, CODE, ARCHITECTURE, INFRASTRUCTURE)
}
