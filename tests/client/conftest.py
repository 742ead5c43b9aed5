import pytest


@pytest.fixture(scope="session")
def finished(server):
    """A short run that tests only read."""
    run = server.client.launch("CartPole-v1", "ppo", seed=0, steps=2000, name="Short and done")
    return server.client.wait(run, timeout=120)


@pytest.fixture
def endless(server):
    """A slow run that is under way."""
    run = server.client.launch(
        "CartPole-v1", "ppo", steps=10**6, max_steps_per_second=200, goal=None, compile="never"
    )
    next(
        event for event in server.client.events(run) if event.type == "episodes" and event.episodes
    )
    yield run
    server.http.delete(f"/api/runs/{run.id}")
