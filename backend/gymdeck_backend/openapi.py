"""Prints the OpenAPI document, from which the frontend's types are generated."""

import json
from pathlib import Path

from gymdeck_backend.app import create_app
from gymdeck_backend.settings import Settings

if __name__ == "__main__":
    print(json.dumps(create_app(Settings(data=Path(), token="")).openapi(), indent=2))
