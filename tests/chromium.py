"""A headless Chromium that reaches nothing but the address that a test allows."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def chromium_page(allowed=None, **context):
    """A page, and the list of the requests that were refused because they do not start with `allowed`."""
    if (program := shutil.which("chromium")) is None:
        pytest.skip("needs chromium on PATH")
    refused = []

    def refuse(route):
        refused.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET) as browser:
        page = browser.new_page(**context)
        page.set_default_timeout(90_000)
        page.route(lambda url: not (allowed and url.startswith(allowed)), refuse)
        yield page, refused
