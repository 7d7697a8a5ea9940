"""Who may use the service. Only hashes are kept, in a file, so that signing in works while Neo4j is down."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from graphval.base.errors import InputError, require_choice, suggest
from graphval.base.ids import now
from graphval.base.paths import drafting, home

ROLES = ("reviewer", "owner", "scorer")


class Person(NamedTuple):
    """The holder of a token, which may be a program."""

    name: str
    role: str
    added_at: str


def add(name: str, role: str) -> str:
    """A new token, which cannot be shown again."""
    require_choice("--role", role, ROLES)
    if not re.fullmatch(r"\w[\w .@'-]{0,59}", name):
        raise InputError(
            "A name has up to 60 letters, digits, spaces and . @ ' - in it. It is stored with each answer."
        )
    token = f"gv_{secrets.token_urlsafe(32)}"
    with _changing() as people:
        if any(person.name == name for person in people.values()):
            raise InputError(f"`{name}` has a token already. To replace it, first run `graphval token remove`.")
        people[_hash(token)] = Person(name, role, now())
    return token


def remove(name: str) -> None:
    with _changing() as people:
        hashes = {person.name: hashed for hashed, person in people.items()}
        if name not in hashes:
            raise InputError(f"`{name}` has no token.{suggest(name, hashes)}")
        del people[hashes[name]]


def everyone() -> list[Person]:
    return sorted(_read().values())


def holder_of(token: str) -> Person | None:
    return _read().get(_hash(token))


def _hash(token: str) -> str:
    """A token has 256 random bits, so it needs no salt and no slow hash."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _path() -> Path:
    return home() / "tokens.json"


def _read() -> dict[str, Person]:
    try:
        return {hashed: Person(**person) for hashed, person in json.loads(_path().read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"Cannot read {_path()}: {error}. Restore it, or delete it and add the tokens again."
        ) from error


@contextmanager
def _changing() -> Iterator[dict[str, Person]]:
    try:
        home().mkdir(parents=True, exist_ok=True)
        with FileLock(_path().with_suffix(".lock")):
            yield (people := _read())
            with drafting(_path(), 0o600) as draft:
                draft.write_text(json.dumps({hashed: person._asdict() for hashed, person in people.items()}, indent=2))
    except OSError as error:
        raise InputError(
            f"Cannot write {_path()}: {error.strerror}. Set GRAPHVAL_HOME to a folder of yours."
        ) from error
