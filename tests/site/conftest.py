"""The built site, and a browser on it."""

import os

import pytest
from playwright.sync_api import sync_playwright

from tests.site.building import build_once, serving
from tests.site.programs import find_or_skip

DESKTOP = {"width": 1280, "height": 720}


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    run_folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    return build_once(run_folder / "built")


@pytest.fixture(scope="package")
def pages(build):
    """The HTML of each page, by its path within the site."""
    return {
        file.relative_to(build.folder).as_posix().removesuffix("index.html"): file.read_text(
            "utf-8"
        )
        for file in build.folder.rglob("*.html")
    }


@pytest.fixture(scope="package")
def site_address(build):
    if build.status:  # Each browser test would otherwise wait out its time limit.
        pytest.fail(f"The site did not build:\n{build.log[-2000:]}", pytrace=False)
    with serving(build.folder) as address:
        yield address


@pytest.fixture(scope="package")
def browser():
    path = find_or_skip("Chromium", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="package")
def shared_page(browser, site_address):
    """One tab for all tests, so that the theme's files are fetched and compiled once."""
    context = browser.new_context(
        base_url=site_address,
        permissions=["clipboard-read", "clipboard-write"],
        reduced_motion="reduce",
    )
    context.set_default_timeout(15_000)
    return context.new_page()


@pytest.fixture
def page(shared_page, site_address):
    """The tab, on a light desktop. A console error or an outside request fails the test."""
    faults = []

    def on_console(message):
        if message.type == "error":
            faults.append(f"{message.text} {message.location['url']}")

    def on_request(request):
        if not request.url.startswith((site_address, "data:", "blob:")):
            faults.append(f"Outside request: {request.url}")

    listeners = {
        "console": on_console,
        "request": on_request,
        "pageerror": lambda error: faults.append(str(error)),
    }
    for event, listener in listeners.items():
        shared_page.on(event, listener)
    shared_page.set_viewport_size(DESKTOP)
    shared_page.emulate_media(media="screen", color_scheme="light")
    yield shared_page
    for event, listener in listeners.items():
        shared_page.remove_listener(event, listener)
    shared_page.evaluate(
        "location.protocol === 'http:' && [localStorage.clear(), sessionStorage.clear()]"
    )
    assert faults == []
