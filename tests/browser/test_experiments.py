import re

import pytest
from playwright.sync_api import expect

TRACES = "plot => plot.data.map(({name, x, y, fill}) => ({name, x, y, fill}))"
QUICK = {"env": "CartPole-v1", "algorithm": "graph", "episodes": 30}


def test_two_variants_on_three_seeds_get_bands_and_an_honest_verdict(page, visit, server):
    visit("/launch?env=CartPole-v1&algorithm=ppo")
    page.get_by_text("Experiment", exact=True).click()
    page.get_by_label("Budget").fill("600")
    page.get_by_role("button", name="Keep this variant").click()
    page.get_by_role("button", name=re.compile("^A2C")).click()
    page.get_by_label("Seeds for each").fill("3")
    page.get_by_role("button", name="Launch 6 runs").click()

    verdict = page.get_by_role("region", name="Verdict")
    expect(verdict).to_contain_text("Too few seeds to name a winner")
    expect(verdict.get_by_role("row", name="Random policy")).to_contain_text(" to ")
    experiment = server.client.experiment(page.url)
    for group in experiment.summary.groups:
        cell = verdict.get_by_role("row", name=group.label).get_by_role("cell").nth(2)
        assert float(cell.inner_text()) == pytest.approx(group.estimate.iqm, abs=0.06)
    expect(page.get_by_role("region", name="What differs")).to_contain_text("algorithm")

    chart = page.get_by_role("region", name="Return", exact=True)
    expect(chart.get_by_role("button", name="n = 3")).to_have_count(2)
    page.reload()
    expect(chart.locator(".js-fill")).to_have_count(2)
    traces = chart.locator(".js-plotly-plot").evaluate(TRACES)
    drawn = [each["y"] for each in traces if each["fill"]]
    for outline, band in zip(drawn, server.client.curves(experiment).bands, strict=True):
        assert outline == [each for each in band.low + band.high[::-1] if each is not None]

    page.get_by_text("Median").first.click()
    page.get_by_label("Add a chart").select_option("episode/length")
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    chart.scroll_into_view_if_needed()
    box = chart.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 100, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 60, steps=4)
    page.mouse.up()
    page.wait_for_url(re.compile("zoom="))
    page.reload()
    expect(page.locator(".js-plotly-plot .js-fill")).to_have_count(4)
    expect(chart).to_contain_text("Median and middle half")
    first, second = page.locator(".js-plotly-plot").evaluate_all(
        "plots => plots.map(plot => plot.layout.xaxis.range)"
    )
    assert first == second and first[0] > 0

    for kind, start in [("SVG", b"<svg"), ("PNG", b"\x89PNG"), ("CSV", b"group,step,n,median")]:
        chart.get_by_label("Download the chart").click()
        with page.expect_download() as download:
            page.get_by_role("menuitem", name=kind).click()
        assert download.value.path().read_bytes().startswith(start)


def test_selected_runs_are_compared_and_their_report_opens_offline(
    page, visit, server, browser, tmp_path
):
    for seed in (1, 2):
        server.client.wait(server.client.launch(**QUICK, seed=seed, tags=["side-by-side"]))
    visit("/?tag=side-by-side")
    expect(page.get_by_role("row")).to_have_count(3)
    page.get_by_role("checkbox").first.check()
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_role("region", name="Verdict")).to_contain_text("over 2 seeds")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Report").click()
    download.value.save_as(tmp_path / "report.html")

    with browser.new_context(offline=True) as offline:
        report = offline.new_page()
        report.goto((tmp_path / "report.html").as_uri())
        expect(report.locator(".verdict")).to_contain_text("over 2 seeds")
        expect(report.locator("video")).to_have_js_property("videoWidth", 600)


def test_a_spec_file_is_launched_from_the_form_once_it_is_mended(page, visit, server):
    def choose(text):
        file = {"name": "mine.yaml", "mimeType": "text/plain", "buffer": text.encode("utf-16")}
        page.locator("input[type=file]").set_input_files(file)

    visit("/launch")
    choose("preset: classic-cartpole-graph\nepisodes: few")
    expect(page.get_by_role("dialog")).to_contain_text("mine.yaml, line 2, episodes")
    page.get_by_role("button", name="Close").click()
    choose("preset: classic-cartpole-graph\nepisodes: 1e1")
    page.get_by_role("button", name="Launch this run").click()
    page.wait_for_url(re.compile("/runs/"))
    assert server.client.wait(page.url).episodes == 10


def test_a_sweep_is_launched_from_the_form_and_its_winner_saved(page, visit, server):
    visit("/launch?mode=sweep&env=Constant-v0&algorithm=q-learning")
    page.get_by_label("Budget").fill("200")
    page.get_by_label("gamma low").fill("0.5")
    page.get_by_label("Trials", exact=True).fill("1")
    page.get_by_label("Fresh seeds").fill("2")
    page.get_by_role("button", name="Launch the sweep").click()
    page.get_by_role("button", name="Save as preset").click()
    sweep = server.client.sweep(page.url)
    assert sweep.ranges["gamma"].low == 0.5
    expect(
        page.get_by_role("region", name="Parallel coordinates").locator("polyline")
    ).to_have_count(1)
    page.get_by_role("link", name="Launch with it").click()
    expect(page.get_by_role("radio", name=sweep.id[-4:])).to_be_checked()
    server.client.delete_preset(page.url.rpartition("preset=")[2])
