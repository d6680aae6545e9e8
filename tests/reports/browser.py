"""A page in Chromium. Every request that it makes is answered here, so none leaves the test."""

import shutil
from contextlib import contextmanager

import pytest

ORIGIN = "http://course.invalid"


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


def visit(browser, html, width=1000):
    """The loaded page, and the addresses that it asked for."""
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
