"""What every request must pass: its host and origin, its size, its token and role, and how often it comes."""

from collections.abc import Callable, Collection
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from graphval.web import tokens
from graphval.web.tokens import Person

COOKIE = "graphval_token"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
MOST_BYTES = 256_000
A_MINUTE = {"stranger": 60, "reviewer": 600, "owner": 600, "scorer": 12_000}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, hosts: Collection[str], public_url: str | None) -> None:
        self._hosts, self._public_url = {*LOOPBACK, *hosts}, public_url
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def admit(self, request: Request) -> Person | None:
        """Whoever holds the request's token. Refuses a request that nobody may make."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name.lower() not in self._hosts:
            raise HTTPException(421, "This service does not go by that name. Start it with --public-url to add one.")
        posted_from_afar = request.method == "POST" and request.headers.get("sec-fetch-site") in (
            "cross-site",
            "same-site",
        )
        if posted_from_afar or origin not in (None, self._public_url, f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "Requests from other sites' pages are refused.")
        length = request.headers.get("content-length", "0")
        if "transfer-encoding" in request.headers or not length.isdecimal():
            raise HTTPException(411, "Send the request with its Content-Length.")
        if int(length) > MOST_BYTES:
            raise HTTPException(413, f"The request is over {MOST_BYTES:,} bytes, the limit. Send less at once.")
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        person = tokens.holder_of(bearer if scheme.lower() == "bearer" else request.cookies.get(COOKIE, ""))
        role, who = (
            (person.role, person.name) if person else ("stranger", request.client.host if request.client else "")
        )
        if not self._limiter.hit(RateLimitItemPerMinute(A_MINUTE[role]), role, who):
            raise HTTPException(429, "Too many requests. Try again in a minute.", {"Retry-After": "60"})
        return person


def allowing(*roles: str) -> Callable[[Request], Any]:
    async def allowed(request: Request) -> Person:
        person: Person | None = request.state.person
        if person is None:
            raise HTTPException(401, "This needs a token, from `graphval token add`.", {"WWW-Authenticate": "Bearer"})
        if person.role not in roles:
            raise HTTPException(403, f"This is for the role {' or '.join(roles)}, and your token is a {person.role}'s.")
        return person

    return allowed


Anyone = Annotated[Person, Depends(allowing(*tokens.ROLES))]
Reviewer = Annotated[Person, Depends(allowing("reviewer", "owner"))]
Owner = Annotated[Person, Depends(allowing("owner"))]
Program = Annotated[Person, Depends(allowing("scorer", "owner"))]
