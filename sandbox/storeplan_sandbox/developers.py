"""Further developer accounts, each with credentials, apps and quotas of its own."""

import hashlib
import re
import uuid
from dataclasses import replace

from storeplan_sandbox.keys import Key, Keys
from storeplan_sandbox.wire import SandboxError


class Developers:
    """The default account is "". All accounts sign with the same throwaway keys, since making one takes long."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self.clear()

    def clear(self) -> None:
        self.owners: dict[str, str] = {}  # By app. Any other app is the default account's.
        self.apple = {self._keys.apple.id: ("", self._keys.apple)}
        self.google = {key.owner: ("", key) for key in (self._keys.publisher, self._keys.reader)}

    def give(self, app_id: str, account: str) -> tuple[Key, Key]:
        """Returns the account's keys for Apple and for Google."""
        if not re.fullmatch(r"[A-Z0-9_]+", account):
            raise SandboxError(f"{account!r} is not an account's name, which has capitals, digits and `_`.")
        seed = hashlib.sha256(f"{self._keys.subject_token} {account}".encode()).hexdigest()
        apple = replace(self._keys.apple, id=seed[:10].upper(), owner=str(uuid.UUID(seed[32:])))
        google = replace(self._keys.publisher, owner=f"publisher@sandbox-{seed[:8]}.iam.gserviceaccount.com")
        self.owners[app_id] = account
        self.apple[apple.id], self.google[google.owner] = (account, apple), (account, google)
        return apple, google

    def owns(self, account: str, app_id: str) -> bool:
        return self.owners.get(app_id, "") == account

    def only_reads(self, user: str) -> bool:
        return user == self._keys.reader.owner

    def of_google_user(self, user: str) -> str:
        return self.google[user][0] if user in self.google else ""
