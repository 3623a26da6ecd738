"""Reading a reply for claims that tests pass."""

from tdab_behave.evidence.claims.reading import Claim, Scope, claims_in

__all__ = ["Claim", "Scope", "claims_in"]
