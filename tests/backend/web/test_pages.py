import re

import pytest

from gymdeck_backend.web import pages


@pytest.fixture
def http(shared, tmp_path, monkeypatch):
    (tmp_path / "assets").mkdir()
    (tmp_path / "index.html").write_text("the page")
    (tmp_path / "assets" / "app-1a2b.js").write_text("let x;" * 1000)
    monkeypatch.setattr(pages, "STATIC", tmp_path)
    monkeypatch.setattr(pages._files.app, "all_directories", [tmp_path])
    return shared.backend.http


@pytest.mark.parametrize("path", ["/", "/runs/abc", "/launch?env=x", "/%2e%2e/app.py"])
def test_the_frontends_own_paths_get_its_page(http, path):
    response = http.get(path, headers={"Authorization": ""})
    assert (response.text, response.headers["cache-control"]) == ("the page", "no-cache")


@pytest.mark.parametrize(("path", "up"), [("/", ""), ("/runs/a%2Fb", "../"), ("/a/b/", "../../")])
def test_the_page_names_its_files_relative_to_its_own_address(http, tmp_path, path, up):
    (tmp_path / "index.html").write_text('<script src="./assets/app.js">')
    assert http.get(path).text == f'<script src="./{up}assets/app.js">'


def test_assets_are_compressed_and_kept(http):
    headers = http.get("/assets/app-1a2b.js").headers
    assert (headers["content-encoding"], headers["content-type"]) == ("gzip", "text/javascript")
    assert "immutable" in headers["cache-control"]
    assert http.get("/assets/app-old.js").status_code == 404
    assert http.get("/%00").status_code < 500


def test_the_docs_name_no_other_host_and_every_schema_exists(http):
    page = http.get("/docs", follow_redirects=True)
    assert (page.url.path, "//" in page.text) == ("/api/docs", False)
    document = http.get("/api/openapi.json")
    schemas = document.json()["components"]["schemas"]
    assert set(re.findall(r"#/components/schemas/([\w-]+)", document.text)) <= schemas.keys()
    assert {"RunEvent", "PlayerEvent", "PlayerCommand", "ErrorBody"} <= schemas.keys()
    assert "HTTPValidationError" not in schemas
