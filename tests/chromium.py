"""Pages in headless Chromium."""

import shutil
from contextlib import contextmanager

import pytest

#: Text that would run, or be filled in by one of Gradio's templates, if a page took it for markup.
MARKUP = '<script>window.ran=1</script> <img src=x onerror="window.ran=1"> ${6*7} {{value}} &amp; </svg>'

SIZES = {"desktop": {"width": 1280, "height": 900}, "phone": {"width": 360, "height": 740}}

# Whatever runs past the window or is clipped, unless an ellipsis or a hint that is showing says so.
_CUT_OFF = """(root) => [root, ...root.querySelectorAll("*")].filter((each) => {
    if (!each.checkVisibility() || each.parentElement?.closest(".scroll, summary")) return false;
    if (each.getBoundingClientRect().right > document.documentElement.clientWidth + 1) return true;
    const style = getComputedStyle(each);
    if (each.scrollWidth <= each.clientWidth + 1 || style.textOverflow == "ellipsis") return false;
    if (each.matches(".scroll")) return each.previousElementSibling.offsetHeight == 0;
    return style.overflowX != "visible" && !each.matches(".scroll-hint");
}).map((each) => each.outerHTML.slice(0, 100))"""

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@contextmanager
def chromium_page():
    """Yield a page. Its list `outside` holds what it tried to fetch from anywhere but this machine."""
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=["--disable-gpu", *_QUIET])
        page = browser.new_page(viewport=SIZES["desktop"])
        page.set_default_timeout(60_000)
        page.outside = []

        def refuse(route):
            page.outside.append(route.request.url)
            route.abort()

        page.route(lambda url: not url.startswith(("http://127.0.0.1:", "file:")), refuse)
        yield page
        browser.close()


def assert_markup_stayed_text(page, within):
    assert page.evaluate("window.ran") is None
    assert page.locator(within).locator("script, img").count() == 0


def assert_nothing_is_cut_off(element):
    assert element.evaluate(_CUT_OFF) == []
