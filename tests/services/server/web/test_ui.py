import json
import webbrowser

import httpx2
import pytest

from tests.support.command import run, start


@pytest.mark.slow
def test_ui_serves_the_page_on_a_free_port_and_opens_it(folder, monkeypatch):
    monkeypatch.setenv("BROWSER", "echo opened %s")
    with start("ui", "--json") as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            opened = server.stdout.readline().split()[1]
            assert opened != url
            assert opened.partition("#")[0] == url.partition("#")[0]
            page = httpx2.get(url, trust_env=False, timeout=60)
        finally:
            server.terminate()
    assert "<title>Fourfold</title>" in page.text
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert not list(folder.iterdir())


def test_with_a_service_as_its_store_ui_only_opens_that(monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    assert run("ui", "--store", "https://memory.example") == "https://memory.example/\n"
    run("ui", "--store", "https://memory.example", "--no-browser")
    assert opened == ["https://memory.example/"]
