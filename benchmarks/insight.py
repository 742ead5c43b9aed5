"""How soon the page answers a click, a key and the scrubber: python -m benchmarks.insight"""

from collections.abc import Callable
from functools import partial
from statistics import median

from playwright.sync_api import Page, expect

from benchmarks.browser import chromium
from tests.harness import Server

TRIES = 12

# Notes when the newest input came, and when a picture was first drawn after it in `region`. The
# player goes on drawing the old snapshot until its socket closes, so a click waits for a new one.
STOPWATCH = """
window.watch = {};
for (const kind of ["click", "keydown", "pointermove"]) {
  addEventListener(kind, (event) => {
    if (kind === watch.kind) watch.began ??= event.timeStamp;
  }, true);
}
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", ({ data }) => {
      if (this.fresh && data instanceof Blob) watch.answered = true;
    });
    this.fresh = watch.began !== undefined;
    addEventListener("click", () => (this.fresh = false), true);
  }
};
const drawImage = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (...given) {
  drawImage.apply(this, given);
  const due = watch.began !== undefined && (watch.kind !== "click" || watch.answered);
  if (due && this.canvas.closest(`[aria-label="${watch.region}"]`)) {
    watch.done(performance.now() - watch.began);
  }
};
"""
ARM = """([kind, region]) => {
  window.watch = { kind, region };
  watch.time = new Promise((done, fail) => {
    watch.done = done;
    setTimeout(() => fail(new Error(`No frame followed the ${kind}.`)), 10000);
  });
  watch.time.catch(() => {});
}"""


def timed(page: Page, kind: str, region: str, act: Callable[[], None]) -> float:
    page.evaluate(ARM, [kind, region])
    act()
    return float(page.evaluate("() => watch.time"))


def across(page: Page, label: str, share: float) -> tuple[float, float]:
    box = page.get_by_label(label, exact=True).bounding_box()
    assert box
    return box["x"] + box["width"] * share, box["y"] + box["height"] / 2


def clicks(page: Page) -> list[float]:
    page.locator(".nsewdrag").first.wait_for()
    times = []
    for index in range(TRIES):
        page.wait_for_timeout(1000)
        place = across(page, "Return over training", (0.15, 0.6)[index % 2])
        times.append(timed(page, "click", "Player", partial(page.mouse.click, *place)))
    return times


def keys(page: Page) -> list[float]:
    page.get_by_role("tab", name="Take control").click()
    times = []
    for _ in range(TRIES):
        # Each press is the first of a new game, so that no step of the clock's can be taken for it.
        expect(page.get_by_text("Press a key to begin")).to_be_visible()
        page.wait_for_timeout(400)
        times.append(timed(page, "keydown", "You", partial(page.keyboard.press, "ArrowLeft")))
        page.keyboard.press("r")
    return times


def scrubs(page: Page) -> list[float]:
    page.get_by_role("tab", name="Inspect").click()
    expect(page.get_by_role("timer", name="Position")).to_contain_text("/ 500")
    page.mouse.move(*across(page, "Step of the episode", 0.95))
    page.mouse.down()
    page.wait_for_timeout(300)
    places = [across(page, "Step of the episode", share / 50) for share in range(45, 5, -1)]
    return [timed(page, "pointermove", "Episode", partial(page.mouse.move, *at)) for at in places]


def report(what: str, times: list[float]) -> None:
    print(f"{what}: median {median(times):.0f} ms, slowest {max(times):.0f} ms of {len(times)}")


def main() -> None:
    expect.set_options(timeout=30_000)
    with Server() as server, chromium() as browser:
        run = server.client.wait(server.client.launch("CartPole-v1", "ppo", seed=1))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(STOPWATCH)
        page.goto(f"{server.url}/runs/{run.id}#token={server.token}")
        report("Click on the curve to first frame", clicks(page))
        page.get_by_text("Best", exact=True).click()
        report("Key press to frame", keys(page))
        report("Scrubber to frame", scrubs(page))


if __name__ == "__main__":
    main()
