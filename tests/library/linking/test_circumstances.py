from fourfold import Draft


def event(memory, kind, at, content, **attributes):
    draft = Draft(domain="infrastructure", kind=kind, at=at, content=content, attributes=attributes)
    return memory.add(draft).note.id


def causes(memory, incident):
    (note,) = memory.get([incident])
    return {link.target: link.state for link in note.links if link.type == "caused_by"}


def test_an_incident_suspects_only_the_last_deploy_of_its_service(memory):
    event(memory, "deploy", "2025-03-01T08:00", "Gates 1", service="gates")
    last = event(memory, "deploy", "2025-03-01T12:00", "Gates 2", service="gates")
    event(memory, "deploy", "2025-03-01T13:00", "Galley 9", service="galley")
    incident = event(memory, "incident", "2025-03-01T14:00", "Barriers stuck", service="gates")
    assert causes(memory, incident) == {last: "proposed"}


def test_a_deploy_that_is_reported_late_takes_the_suspicion_over(memory):
    event(memory, "deploy", "2025-03-01T08:00", "Gates 1")
    incident = event(memory, "incident", "2025-03-01T14:00", "Barriers stuck")
    last = event(memory, "deploy", "2025-03-01T12:00", "Gates 2")
    assert causes(memory, incident) == {last: "proposed"}


def test_an_incident_that_blames_the_deploy_is_believed(memory):
    deploy = event(memory, "deploy", "2025-03-01T12:00", "Gates 2")
    incident = event(memory, "incident", "2025-03-01T14:00", "Barriers stuck after the release.")
    assert causes(memory, incident) == {deploy: "accepted"}


def test_a_deploy_of_weeks_ago_is_not_suspected(memory):
    event(memory, "deploy", "2025-02-01", "Gates 2")
    assert causes(memory, event(memory, "incident", "2025-03-01", "Barriers stuck")) == {}


def test_a_fix_revises_the_commit_to_the_same_file_whichever_arrives_first(memory):
    def commit(at, content, path):
        draft = Draft(
            domain="code", kind="commit", at=at, content=content, attributes={"paths": [path]}
        )
        return memory.add(draft).note.id

    fix = commit("2025-03-05", "Fix the crash on empty input", "gate/scanner.py")
    commit("2025-03-02", "Print orders", "galley/orders.py")
    first = commit("2025-03-01", "Read barcodes", "gate/scanner.py")
    assert [(r.note, r.evidence) for r in memory.revisions()] == [(first, (fix,))]


def test_the_same_words_on_another_day_are_another_deploy(memory):
    days = ["2025-03-01", "2025-03-08", "2025-03-08"]
    assert len({event(memory, "deploy", day, "Deployed to production") for day in days}) == 2
