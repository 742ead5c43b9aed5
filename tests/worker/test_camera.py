import sys
from contextlib import closing

import pytest

NO_DISPLAY = {"DISPLAY": "", "WAYLAND_DISPLAY": ""}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can be without a display.")
@pytest.mark.parametrize("opengl", [{}, {"MUJOCO_GL": "disable"}], ids=["as found", "none"])
def test_mujoco_trains_with_no_display_and_draws_or_says_what_to_install(start_server, opengl):
    client = start_server(env=NO_DISPLAY | opengl).client
    run = client.wait(client.launch("InvertedPendulum-v5", "a2c", steps=100))
    assert run.status == "finished", run.traceback
    with closing(client.frames(run)) as frames:
        frame, jpeg = next(frames)
    if opengl or not jpeg:
        assert "apt install libosmesa6" in frame.why_no_image
    else:
        assert jpeg.startswith(b"\xff\xd8")
