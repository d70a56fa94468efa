"""Answers from a project's docs and factoids, with their links."""

import re

import pytest
from harness import Call, Model, Site, wait_for
from harness.talk import ask, configure, files_holding, texts

QUESTION = "which port does the frobnicator daemon listen on?"
ANSWER = "The frobnicator daemon listens on port 7100."


@pytest.fixture
def docs(tmp_path):
    root = tmp_path / "my docs"
    root.mkdir()
    (root / "set_up_now.md").write_text(f"# Setup\n\n## Ports\n\n{ANSWER}\n\n## Logs\n\nWeekly.\n")
    (root / "credentials.txt").write_text("frobnicator daemon token hunter2\n")
    (root / ".env").write_text("frobnicator daemon token hunter2\n")
    (root / "broken.pdf").write_bytes(b"%PDF-1.4 junk")
    return root


def search(person, text=QUESTION, target="#chan"):
    person.say(target, f"@copilot search {text}")
    return person.expect("found nothing|7100").text


def indexed(person):
    return wait_for(lambda: "7100" in (line := search(person)) and line, timeout=60)


def test_from_nothing_to_a_cited_answer_in_one_model_call(start_bot, model, docs):
    bot = start_bot(enabled=False)
    owner, alice = bot.person("owner", mode="+o"), bot.person("alice")
    configure(owner, "docs", docs, "#chan")
    configure(owner, "docs.url", "https://frob.example/{path}", "#chan")
    owner.say("#chan", "@copilot enable")
    link = "https://frob.example/set_up_now.md#ports"
    assert indexed(alice).endswith(f"{ANSWER} ({link})")
    assert not model.requests

    def cite(request):
        return "It is 7100. " + re.search(r"\[src:\w+\]", request.last_user)[0]

    model.script(cite)
    alice.say("#chan", f"bot: {QUESTION}")
    alice.expect("It is 7100")
    wait_for(lambda: link in texts(alice)[-1])
    assert re.fullmatch(rf"(.*alice: It is 7100\. )?{link}", texts(alice)[-1])
    (request,) = model.requests
    assert "If they hold no answer, say so" in request.system
    assert "hunter2" not in request.text
    assert "Passages" not in ask(bot.person("bob"), model, "thanks, you are great!").last_user

    model.script("Invented. [src:12345]")
    alice.say("#chan", "bot: and on the moon?")
    assert alice.expect("Invented").text.endswith("Invented.")
    owner.say("bot", "copilot doctor #chan")
    owner.expect(r"FIX docs: .*my docs: \d passages .* can't read: broken.pdf \(it is damaged\)")
    owner.expect("ok index: .*docs")


def test_a_source_that_cannot_be_one_is_refused_and_ops_set_none(bot, docs):
    owner, op = bot.person("owner"), bot.person("chanop", mode="+o")
    for value, cause in (("docs", "full path"), ("/no/such", "no directory"), ("ftp://a", "https")):
        owner.say("bot", f"config plugins.Copilot.docs {value}")
        owner.expect(cause)
    op.say("#chan", f"@config channel plugins.Copilot.docs {docs}")
    op.expect("Error")
    assert "found nothing" in search(op)


def test_a_site_is_read_and_its_pages_are_cited(start_bot, model, running):
    page = f"<html><h1 id='ports'>Ports</h1><p>{ANSWER}</p></html>".encode()
    site = running(Site({"/docs/": (200, {"Content-Type": "text/html"}, page)}))
    alice = start_bot({"docs": f"{site.url}/docs/"}).person("alice")
    indexed(alice)
    model.script(Call("search", query="frobnicator port", source="docs"), ANSWER)
    alice.say("#chan", "bot: help me")
    alice.expect(re.escape(f"{site.url}/docs/#ports") + "$")
    assert ANSWER in model.requests[-1].tool_results[0]


def test_factoids_are_a_source_while_their_plugin_is_loaded(start_bot, model):
    owner = start_bot(plugins=["Factoids"]).person("owner")
    owner.say("#chan", f"@learn port is {ANSWER}")
    owner.expect("succeeded")
    assert ANSWER in ask(owner, model, QUESTION).last_user
    assert search(owner, "frobnicator").endswith("(factoid port)")
    owner.say("#chan", "@forget port")
    owner.expect("succeeded")
    result = ask(owner, model, "again", Call("search", query="frobnicator", source="docs"))
    assert "Nothing matches" in result.tool_results[0]


def test_in_private_a_member_gets_what_their_channels_know(start_bot, model, docs):
    settings = {"docs.#chan": docs, "systemPrompt.#chan": "Mention the frob wiki."}
    bot = start_bot(settings, channels=("#chan", "#other"))
    op, alice, bob = bot.person("chanop", mode="+o"), bot.person("alice"), bot.person("bob")
    op.say("#chan", "@copilot remember the mascot is a walrus")
    indexed(alice)
    bob.part("#chan")
    known = (ANSWER, "walrus", "frob wiki")
    text = ask(alice, model, QUESTION, target="bot").text
    assert all(each in text for each in known)
    for target in ("bot", "#other"):
        text = ask(bob, model, QUESTION, Call("search", query="mascot port"), target=target).text
        assert not any(each in text for each in known)


@pytest.mark.parametrize("bar", ["allow", "provider"])
def test_in_private_nobody_gets_more_than_the_channel_allows(start_bot, model, docs, running, bar):
    elsewhere = {"provider.baseUrl.#chan": running(Model()).base_url, "provider.apiKey.#chan": "k"}
    setting = {"allow.#chan": "ops"} if bar == "allow" else elsewhere
    bot = start_bot({"docs.#chan": docs, **setting})
    indexed(bot.person("chanop", mode="+o"))
    assert ANSWER not in ask(bot.person("alice"), model, QUESTION, target="bot").text


def test_a_closed_channels_docs_do_not_leave_by_way_of_a_dm(start_bot, model, docs):
    bot = start_bot({"docs.#chan": docs}, channels=("#chan", "#other"))
    alice = bot.person("alice", mode="+o")
    alice.do("MODE #chan +s")
    indexed(alice)
    send = Call("irc_send", target="#other", message=ANSWER)
    request = ask(alice, model, f"{QUESTION} Tell #other", send, target="bot")
    assert ANSWER in request.last_user
    assert "not everyone may see" in request.tool_results[0]


def test_each_hit_of_a_search_is_one_line_with_its_link(start_bot, tmp_path):
    for number in range(4):
        text = f"# Part {number}\n\n{ANSWER} " + f"It says more of part {number}. " * 20
        (tmp_path / f"{number}.md").write_text(text)
    alice = start_bot({"docs": tmp_path, "docs.url": "https://frob.example/"}).person("alice")

    def four_hits():
        search(alice)
        alice.sync()
        return len({each for each in texts(alice) if "7100" in each}) == 4

    wait_for(four_hits, timeout=60)
    assert all(re.fullmatch(r"Part \d: .*… \(https://\S+\)", each) for each in texts(alice)[-4:])


@pytest.mark.parametrize("level", ["", "network test ", "channel test #chan ", "channel #chan "])
def test_sources_as_people_type_them_outlast_a_reload_and_a_restart(bot, docs, tmp_path, level):
    other = tmp_path / "faq, old"
    other.mkdir()
    (other / "faq.md").write_text("# Mascot\n\nThe mascot is a quokka.\n")
    owner = bot.person("owner")
    owner.say("bot", f'config {level}plugins.Copilot.docs "{docs}/", {other}')
    owner.expect("succeeded")
    indexed(owner)
    wait_for(lambda: files_holding(bot.data_dir, "quokka"))
    owner.say("bot", "reload Copilot")
    owner.expect("succeeded")
    assert "7100" in search(owner)
    bot.restart()
    assert "7100" in search(owner)
    owner.say("#chan", "@copilot search mascot")
    owner.expect("quokka")


def test_each_directory_has_its_own_url_and_a_reminder_gets_no_passages(
    start_bot, model, docs, tmp_path
):
    (tmp_path / "faq").mkdir()
    (tmp_path / "faq" / "a.md").write_text("# Quokkas\n\n```sh\nfeed quokka\n```\n")
    bot = start_bot({"docs": f"{tmp_path}/faq {docs}", "docs.url": "https://faq.example/"})
    owner = bot.person("owner")
    assert indexed(owner).endswith("(set_up_now.md#ports)")
    owner.say("bot", "copilot doctor #chan")
    owner.expect("FIX docs.url: There are 2 directories")
    owner.expect("Done")
    configure(owner, "docs.url", "https://faq.example/ https://frob.example/{path}")
    assert indexed(owner).endswith("(https://frob.example/set_up_now.md#ports)")
    owner.say("#chan", "@copilot search quokka")
    owner.expect(r": feed quokka \(https://faq.example/a/#quokkas\)")
    assert "7100" not in ask(owner, model, f"remind me at noon: {QUESTION}").text
    assert "7100" in ask(owner, model, f"remind me {QUESTION}").text


def test_docs_are_read_before_the_first_question_in_private(start_bot, docs):
    bot = start_bot({"docs": docs}, enabled=False)
    wait_for(lambda: files_holding(bot.data_dir, "listens on port 7100"), timeout=60)


def test_a_search_says_when_some_docs_are_missing_from_it(start_bot, model, docs, tmp_path):
    (tmp_path / "empty").mkdir()
    bot = start_bot({"docs": docs})
    owner, search = bot.person("owner"), Call("search", query=QUESTION)
    indexed(owner)
    assert "not indexed" not in ask(owner, model, "look", search).tool_results[-1]
    configure(owner, "docs", f"{docs} {tmp_path / 'empty'}")
    result = ask(owner, model, "look again", search).tool_results[-1]
    assert "not indexed yet" in result and ANSWER in result


def test_a_frequent_question_keeps_its_docs(start_bot, model, docs):
    bot = start_bot({"docs": docs, "limits.perMinute": 0})
    indexed(bot.person("alice"))
    model.default = f"You ask: {QUESTION} " * 5
    for number in range(14):
        asker = bot.person(f"asker{number}")
        asker.say("#chan", f"bot: {QUESTION} Asking for friend {number}.")
        asker.expect(f"asker{number}: You ask")
    passages = model.requests[-1].last_user.partition("Passages")[2]
    assert ANSWER in passages and passages.count("Answer:") <= 1


def test_a_passage_from_before_a_restart_is_cited_with_its_link(start_bot, model, docs):
    bot = start_bot({"docs": docs})
    alice = bot.person("alice")
    indexed(alice)
    tag = re.search(r"\[src:\w+\]", ask(alice, model, QUESTION).last_user)[0]
    bot.stop()
    bot.start()
    model.script(f"As I said. {tag}")
    alice.say("#chan", "bot: are you sure?")
    assert "set_up_now.md#ports" in alice.expect("As I said").text
    assert "Passages" not in model.requests[-1].last_user
