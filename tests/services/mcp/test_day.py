import pytest

from tests.services.mcp.agent import connect, in_process
from tests.support.command import refusal, run, run_json

pytestmark = pytest.mark.anyio


async def test_three_depths_end_at_the_files_as_they_were(repository, folder):
    repository.commit(
        "Add the importer", {"importer.py": "SEPARATOR = ','\nAPI_KEY = 'x9f8e7d6c5b4a3z2'\n"}
    )
    atom = {
        "content": "The importer fails on tabs",
        "paths": [str(folder / "importer.py"), "gone.py"],
    }
    async with connect(in_process()) as agent:
        await agent.call("cross_domain_capture", text="It chokes on tabs", notes=[atom])
        repository.commit("Take tabs", {"importer.py": "SEPARATOR = None\n"})
        short, said = (await agent.call("cross_domain_list"))["text"].split(" ", 1)
        full = await agent.call("cross_domain_get", ids=[short], files=True)
    assert said == "fact: The importer fails on tabs\n"
    (file,) = full["files"]
    assert file["text"].startswith("SEPARATOR = ','") and "x9f8" not in file["text"]
    assert "gone.py was not" in full["notices"][0]
    assert "SEPARATOR = ','" in run("show", short, "--files")


async def test_the_branch_names_the_thread_of_a_hold_and_of_a_tasks_notes(repository):
    repository.commit("Begin")
    async with connect(in_process()) as agent:
        await agent.call("cross_domain_hold", text="Tests next")
        await agent.call(
            "cross_domain_capture", text="x", notes=[{"content": "Skip lint"}], scope="task"
        )
        assert "main: Tests next" in (await agent.call("cross_domain_context"))["text"]
        assert await agent.find("cross_domain_context", task="lint")
        repository.git("switch", "-qc", "other")
        assert not await agent.find("cross_domain_context", task="lint")
    run("hold", "--done", "--thread", "main")
    assert run("context") == ""


async def test_an_agent_resolves_a_blocker_with_its_evidence():
    (blocker,) = run_json("capture", "Staging is down", "--kind", "blocker")["notes"]
    async with connect(in_process()) as agent:
        fix = await agent.add("infrastructure", "Restarted it")
        done = await agent.call(
            "cross_domain_review", action="resolve", id=blocker["id"], evidence=[fix]
        )
        assert done["revisions"][0]["evidence"] == [fix]
        assert "not a blocker" in await agent.refusal(
            "cross_domain_review", action="resolve", id=fix
        )


async def test_a_mistake_in_one_note_names_the_note_and_the_field():
    async with connect(in_process()) as agent:
        said = await agent.refusal(
            "cross_domain_capture",
            text="x",
            notes=[{"content": "a"}, {"content": "b", "path": "c"}],
        )
    assert said == "notes[1].path: no such field"


@pytest.mark.slow
def test_subjects_are_managed_from_the_command_line():
    for name in ("Alex Kim", "Alex Roy"):
        run("subject", "add", name, "--type", "person", "--alias", "Alex")
    run("capture", "Alex knows the tax rules")
    assert "Unconfirmed" in run("subject", "list")
    run("subject", "merge", "Alex Roy", "Alex Kim")
    assert "tax rules" in run("list", "--subject", "Alex Roy")
    assert run_json("subject", "split", "Alex Kim", "Alex Roy")["subjects"][0]["type"] == "person"
    assert "Missing argument 'into'" in refusal("subject", "merge", "Alex Kim")
