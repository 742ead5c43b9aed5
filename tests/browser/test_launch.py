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
