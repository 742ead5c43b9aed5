import os
import shutil
import subprocess
import sys

from tests.harness import ROOT

FRONTEND = ROOT / "frontend"


def test_the_frontends_types_match_the_api(tmp_path):
    fresh = tmp_path / "schema.gen.ts"
    node = shutil.which("node")
    assert node, "Node.js is not on the path."
    command = [node, FRONTEND / "scripts" / "generate-types.js", fresh]
    subprocess.run(command, check=True, env=os.environ | {"PYTHON": sys.executable})
    committed = FRONTEND / "src" / "api" / "schema.gen.ts"
    same = committed.read_text(encoding="utf-8") == fresh.read_text(encoding="utf-8")
    assert same, "The API has changed. Run `npm run types` in frontend/."
