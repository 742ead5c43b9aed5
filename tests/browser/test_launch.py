import re
import shlex

from playwright.sync_api import expect


def setting(page, name):
    return page.get_by_role("group", name=f"{name} setting", exact=True)


def launched_run(page, server):
    expect(page).to_have_url(re.compile("/runs/"))
    return server.client.run(page.url.rpartition("/")[2])


def test_a_refusal_stands_beside_its_field_until_it_is_put_right(server, page, visit):
    visit("/launch")
    page.get_by_label("Search environments").fill("cartpole-v1")
    page.get_by_role("button", name="CartPole-v1").first.click()
    page.get_by_role("button", name=re.compile("^PPO")).click()
    page.get_by_role("button", name="All parameters").click()
    gamma = setting(page, "gamma")
    gamma.get_by_role("textbox").fill("1.5")
    expect(gamma).to_contain_text("less than or equal to 1")

    page.get_by_role("button", name="All parameters").click()
    expect(gamma).to_be_hidden()
    page.get_by_role("button", name="Launch").click()
    expect(gamma).to_contain_text("less than or equal to 1")

    gamma.get_by_role("textbox").fill("9e-1")
    page.get_by_label("Budget", exact=True).fill("1_000")
    page.get_by_label("Seed", exact=True).fill("7")
    expect(gamma).not_to_contain_text("less than")
    page.get_by_role("button", name="Launch").click()
    spec = launched_run(page, server).spec
    assert (spec.params["gamma"], spec.steps, spec.seed) == (0.9, 1000, 7)


def test_a_copied_run_has_the_same_spec_by_the_form_and_by_its_command(server, page, visit):
    original = server.client.launch(
        "CartPole-v1",
        "dqn",
        steps=300,
        goal=None,
        params={"hidden": [8, 8], "learning_rate": {"start": 0.01, "end": 0.001}},
        env_kwargs={"sutton_barto_reward": True},
        wrappers=[{"name": "frame_stack", "frames": 2}],
        evaluation={"every": 300, "episodes": 1, "test_episodes": 1},
        tags=["it's $(mine)"],
    )
    visit(f"/launch?from={original.id}")
    command = page.get_by_role("group", name="Command")
    expect(command).to_contain_text("dqn")
    words = shlex.split(command.inner_text().replace("\\\n", ""))
    page.get_by_role("button", name="Launch").click()
    assert launched_run(page, server).spec == original.spec

    finished = server.cli(*words[1:])
    assert finished.returncode == 0, finished.stderr
    copies = server.client.runs(tag="it's $(mine)").runs
    assert [copy.spec for copy in copies] == [original.spec] * 3


def test_an_algorithm_that_cannot_work_is_greyed_with_the_reason(server, page, visit):
    visit("/launch?env=CartPole-v1")
    reason = server.http.post("/api/fit", json={"env": "CartPole-v1"}).json()["algorithms"]["sac"]
    sac = page.get_by_role("button", name=re.compile("^SAC"))
    expect(sac).to_be_disabled()
    expect(sac).to_contain_text(reason)
    page.get_by_role("button", name="Check environment").click()
    expect(page.get_by_role("status", name="Findings")).to_contain_text("Seeding")


def test_the_recommendation_is_preselected_and_its_figures_go_with_a_change(server, page, visit):
    visit("/launch?env=Advised-v0")
    cards = page.get_by_role("region", name="Algorithm").get_by_role("button")
    outlook = page.get_by_role("status", name="What to expect")
    expect(cards.first).to_have_text(re.compile("^Q-learningRecommended.*Scored 8.5 in 12 s$"))
    expect(cards.nth(1)).to_have_text(re.compile("^Evolution.*Tuned$"))
    expect(cards.nth(2)).to_contain_text("Untuned")
    expect(outlook).to_contain_text("as the preset's author measured. 4 of them reached")
    page.get_by_role("radio", name="advised-best").click()
    expect(outlook).to_contain_text("Scored 9 in 1 min 15 s")

    page.get_by_label("Budget", exact=True).fill("2")
    expect(outlook).to_contain_text("Not measured with your changes")
    expect(page.get_by_text("Scored")).to_have_count(0)

    page.goto(f"{server.url}/launch?env=Advised-v0")
    page.get_by_role("button", name="Launch").click()
    run = server.client.wait(launched_run(page, server))
    assert run.spec.preset == "advised-table"

    server.client.save_preset("my own.1", run)
    page.goto(f"{server.url}/launch?env=Advised-v0&preset=my own.1")
    page.get_by_role("button", name="Delete my own.1").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("radio", name="advised-table")).to_be_checked()
    expect(page.get_by_role("radio", name="my own.1")).to_have_count(0)
    assert "my own.1" not in [each.id for each in server.client.presets()]


def test_with_no_preset_ppo_is_recommended_as_untuned(page, visit):
    visit("/launch?env=Constant-v0")
    chosen = page.get_by_role("region", name="Algorithm").get_by_role("button", pressed=True)
    expect(chosen).to_have_text(re.compile("^PPORecommended.*Untuned$"))
    expect(page.get_by_role("status", name="What to expect")).to_contain_text("Untuned")
