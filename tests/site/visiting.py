"""Steps that the browser tests share."""

import pytest
from playwright.sync_api import Page, expect

PHONE = {"width": 375, "height": 667}
FOUR_COUNTS = "hits=20&misses=5&false_alarms=10&correct_rejections=15"
_TOOL_IS_READY = "!document.querySelector('[data-tool]:not(.ready)')"


def visit(page: Page, path: str) -> None:
    """Open a page, and wait for its fonts and for its tool, if it has one."""
    page.goto(path or "./")
    if not page.evaluate(f"document.fonts.ready.then(() => {_TOOL_IS_READY})"):
        page.wait_for_function(_TOOL_IS_READY)


def shown(page: Page, name: str) -> str:
    """What a tool shows for a quantity."""
    return page.locator(f'[data-show="{name}"]').first.inner_text()


def clipboard(page: Page) -> str:
    return page.evaluate("navigator.clipboard.readText()")


def clipboard_html(page: Page) -> str:
    """The formatted copy, which reaches the clipboard a moment after the click."""
    return page.evaluate("""async () => {
      for (let tries = 0; tries < 100; tries++) {
        const [item] = await navigator.clipboard.read();
        if (item?.types.includes("text/html")) return (await item.getType("text/html")).text();
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
      throw new Error("Nothing formatted was copied.");
    }""")


def copied_by(page: Page, button_name: str) -> str:
    """Press one of a tool's copy buttons, and give what it copied."""
    button = page.get_by_role("button", name=button_name).get_attribute("id")
    page.locator(f"#{button}").click()
    expect(page.locator(f"#{button}")).to_have_text("Copied")
    return clipboard(page)


def paste_into(page: Page, label: str, text: str) -> None:
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.get_by_label(label).press("ControlOrMeta+v")


def values_of(page: Page, *ids: str) -> list[str]:
    return page.evaluate("ids => ids.map((id) => document.getElementById(id).value)", list(ids))


def leave_and_come_back(page: Page) -> None:
    page.locator("article a", has_text="course").first.click()
    page.wait_for_url("**/learn/")
    page.go_back()
    page.wait_for_function(_TOOL_IS_READY)


def first_then_exhaustive(cases):
    """Rows of parameters, of which the default run takes the first and `-m exhaustive` the rest."""
    first, *others = cases
    return [first, *(pytest.param(*case, marks=pytest.mark.exhaustive) for case in others)]
