"""The four domains, as declarations."""

from fourfold.model.vocabulary import DomainName
from fourfold.schema.domains.architecture import ARCHITECTURE
from fourfold.schema.domains.code import CODE
from fourfold.schema.domains.declaration import Domain
from fourfold.schema.domains.infrastructure import INFRASTRUCTURE
from fourfold.schema.domains.requirements import REQUIREMENTS

DOMAINS: dict[DomainName, Domain] = {
    domain.name: domain for domain in (REQUIREMENTS, CODE, ARCHITECTURE, INFRASTRUCTURE)
}
