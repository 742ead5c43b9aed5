"""Generated requests, valid and invalid, against a server with a real worker and a real run."""

import json
import subprocess
import sys

from tests.durability.runs import finished, small

# Names that exist, without which most requests would be refused at the door.
KNOWN = {"env": "FrozenLake-v1", "algorithm": "q-learning", "preset": "defaults"}


def test_no_request_gets_a_server_error(start_server, tmp_path):
    # A server of its own, since the requests delete and launch what they like.
    server = start_server("--slots", "1")
    run = finished(server.client, server.client.launch(**small("dqn", steps=100)))
    document = server.http.get("/api/openapi.json").json()
    for path, calls in document["paths"].items():
        for method, call in calls.items():
            for parameter in call.get("parameters", []):
                if parameter["name"] == "id" and "/runs/" in path and method != "delete":
                    parameter["schema"]["enum"] = [run.id]
                elif parameter["name"] == "runs":
                    parameter |= {"required": True, "schema": {"enum": [run.id]}}
                elif parameter["name"] == "experiment":
                    parameter["schema"]["enum"] = [""]
    for name, schema in document["components"]["schemas"].items():
        if name.startswith(("RunRequest", "EnvRequest")):
            known = {
                key: {"enum": [each]} for key, each in KNOWN.items() if key in schema["properties"]
            }
            schema["properties"] |= known
            schema["required"] = list(known)
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    options = {
        "url": server.url,
        "header": f"Authorization: Bearer {server.token}",
        "checks": "not_a_server_error",
        "phases": "fuzzing",
        "mode": "all",
        "max-examples": 10,
        "seed": 0,
        "generation-database": "none",
        "suppress-health-check": "all",
        "request-timeout": 120,
    }
    arguments = [f"--{name}={value}" for name, value in options.items()]
    result = subprocess.run(
        [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", *arguments],
        cwd=tmp_path,
        env=server.env | {"NO_PROXY": "127.0.0.1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0 and "passed" in result.stdout, result.stdout + result.stderr
    assert "Traceback" not in server.output()
