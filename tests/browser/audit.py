"""What axe-core and a phone's width find wrong with a page."""

from playwright.sync_api import expect

from tests.harness import ROOT

AXE = ROOT / "frontend" / "node_modules" / "axe-core" / "axe.min.js"
# The colours do not depend on the width, nor the layout on the scheme.
LOOKS = [(390, "dark"), (1440, "light")]
ATTEMPTS = 3
FAULTS = """async (element) => {
    await document.fonts.ready;
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    const fading = document.getAnimations().filter((each) => each instanceof CSSTransition);
    await Promise.allSettled(fading.map((each) => each.finished));
    const { violations } = await axe.run(element, { resultTypes: ["violations"] });
    const faults = violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    const { scrollWidth, clientWidth } = document.documentElement;
    return scrollWidth > clientWidth ? [...faults, `${scrollWidth} pixels wide`] : faults;
}"""


def audit(page, part=None):
    """Of the whole page, or of a part such as a dialog."""
    part = part or page.locator("html")
    expect(part).to_be_visible()
    expect(page.locator(".mantine-Skeleton-root")).to_have_count(0)
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    for width, scheme in LOOKS:
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        if page.url.startswith("http"):
            expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", scheme)
        # A live page can change under axe's eyes. A real fault is still there at the next look.
        for _ in range(ATTEMPTS):
            if not (faults := part.evaluate(FAULTS)):
                break
        assert not faults, f"{page.url} at {width}, {scheme}: {faults}"
