"""Chromium, which can reach nothing but loopback."""

import shutil
from contextlib import contextmanager

import pytest

ORIGIN = "http://course.invalid"
LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=LOOPBACK_ONLY, timeout=0)


def visit(browser, html, width=1000):
    """The loaded page, and the addresses that it asked for. Every request is answered here."""
    requests = []

    def answer(route):
        if route.request.url == f"{ORIGIN}/page/":
            route.fulfill(body=html, content_type="text/html; charset=utf-8")
        else:
            requests.append(route.request.url)
            route.fulfill(body="")

    page = browser.new_page(viewport={"width": width, "height": 800})
    page.route("**/*", answer)
    page.goto(f"{ORIGIN}/page/")
    return page, requests
