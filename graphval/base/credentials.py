"""The address and login of a database."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Credentials:
    """Where a database is and how to log in. `database` None means the user's home database."""

    uri: str
    username: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    database: str | None = None
    browser_url: str | None = None  # known for the local server only
