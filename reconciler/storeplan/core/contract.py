"""What the engine may assume about an effect. Whatever is not declared is unknown, and unknown is never repeated."""

from dataclasses import dataclass
from enum import StrEnum


class Effect(StrEnum):
    UNKNOWN = "unknown"
    NONE = "none"
    LOCAL = "local"
    SCRATCH = "scratch"  # Changes the remote side but publishes nothing, such as opening a draft.
    REMOTE = "remote"


class Idempotency(StrEnum):
    UNKNOWN = "unknown"
    IDEMPOTENT = "idempotent"  # Twice leaves the same as once.
    UNIQUE_KEY = "unique-key"  # The store refuses a second one.
    REMOVABLE = "removable"  # Twice makes two, and one can be deleted.
    PERMANENT = "permanent"  # Twice makes two, for good.


class Retry(StrEnum):
    """What may follow an unclear answer."""

    UNKNOWN = "unknown"
    SAFE = "safe"
    LOOK_FIRST = "look-first"
    NEVER = "never"


@dataclass(frozen=True, slots=True)
class Contract:
    """What a step does, and whether it may be repeated. The journal records it with the credential's fingerprint."""

    effect: Effect = Effect.UNKNOWN
    idempotency: Idempotency = Idempotency.UNKNOWN
    retry: Retry = Retry.UNKNOWN

    @property
    def can_duplicate(self) -> bool:
        """Whether it is a create that the store would take twice."""
        return self.retry is Retry.LOOK_FIRST and self.idempotency is not Idempotency.UNIQUE_KEY


READ = Contract(Effect.NONE, Idempotency.IDEMPOTENT, Retry.SAFE)
SCRATCH = Contract(Effect.SCRATCH, Idempotency.IDEMPOTENT, Retry.SAFE)
SAVE = Contract(Effect.LOCAL, Idempotency.IDEMPOTENT, Retry.SAFE)
APPEND = Contract(Effect.LOCAL, Idempotency.PERMANENT, Retry.NEVER)
SET = Contract(Effect.REMOTE, Idempotency.IDEMPOTENT, Retry.SAFE)
CREATE_UNIQUE = Contract(Effect.REMOTE, Idempotency.UNIQUE_KEY, Retry.LOOK_FIRST)
CREATE_REMOVABLE = Contract(Effect.REMOTE, Idempotency.REMOVABLE, Retry.LOOK_FIRST)
CREATE_PERMANENT = Contract(Effect.REMOTE, Idempotency.PERMANENT, Retry.LOOK_FIRST)
ONCE = Contract(Effect.REMOTE, Idempotency.PERMANENT, Retry.NEVER)
