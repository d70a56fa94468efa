"""Links that the agent reads, and pages that it writes."""

import base64
import re

import psutil
import pytest
import requests
from harness import Call, Fail, Site, alive, free_port, wait_for
from harness.talk import ask, configure

HTML = {"Content-Type": "text/html; charset=utf-8"}
TEXT = "Otters hold hands while they sleep, so that they do not drift apart."
ARTICLE = f"<html><title>Otters</title><body><p>{TEXT}</p></body></html>".encode()
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


@pytest.fixture
def site(running):
    return running(
        Site(
            {"/otters": (200, HTML, ARTICLE), "/dot.png": (200, {"Content-Type": "image/png"}, PNG)}
        )
    )


def read(person, model, text, url):
    return ask(person, model, text, Call("read_url", url=url)).tool_results[-1]


def test_a_link_that_people_wrote_needs_no_approval(start_bot, site, model):
    bot = start_bot({"web.allowHosts": "127.0.0.1"})
    alice, bob, url = bot.person("alice"), bot.person("bob"), f"{site.url}/otters"
    assert "hold hands" in read(alice, model, f"what does <{url}> say?", url)
    bob.say("#chan", f"look: {url}.")
    assert "hold hands" in read(alice, model, "what does bob's link say?", url)
    assert "none is present" in read(alice, model, f"and {url}?", f"{url}?leak=secret")
    assert site.fetched == ["/otters"] * 2
    owner = bot.person("owner")
    model.script(Call("read_url", url=f"{url}?page=2"), "Done.")
    alice.say("#chan", "bot: find it yourself")
    owner.expect(re.escape(f"→ open {url}?page=2"))
    owner.say("#chan", "@copilot approve")
    owner.expect("Done")
    assert len(site.fetched) == 3


def test_a_private_address_is_refused_after_a_redirect_too(start_bot, running, site, model):
    owner = start_bot().person("owner")
    url = f"{site.url}/otters"
    assert "private" in read(owner, model, url, url)
    front = running(Site({"/": (302, {"Location": url}, b"")}))
    configure(owner, "web.allowHosts", "localhost")
    named = front.url.replace("127.0.0.1", "localhost") + "/"
    assert "private" in read(owner, model, named, named)
    assert (front.fetched, site.fetched) == (["/"], [])


def test_an_image_reaches_a_model_that_can_see(start_bot, site, model):
    alice = start_bot({"web.allowHosts": "127.0.0.1", "model": "gpt-4o"}).person("alice")
    url = f"{site.url}/dot.png"
    assert "data:image/png;base64," in str(ask(alice, model, url, Call("read_url", url=url)).body)


def test_the_model_gets_the_end_of_a_long_log_and_can_ask_for_its_middle(start_bot, site, model):
    log = "".join(f"[{n}/900] Compiling module_{n}.c\n" for n in range(1, 900)) + "error: no ld"
    site.pages["/log"] = (200, {"Content-Type": "text/plain"}, log.encode())
    alice, url = start_bot({"web.allowHosts": "127.0.0.1"}).person("alice"), f"{site.url}/log"
    calls = Call("read_url", url=url), Call("read_url", url=url, start=log.index("[450/"))
    ends, middle = ask(alice, model, url, *calls).tool_results[-2:]
    assert [part in ends for part in ("[1/", "[450/", "error: no ld")] == [True, False, True]
    assert "\n[450/900]" in middle


@pytest.mark.parametrize("order", ["@copilot stop", "@unload Copilot"])
def test_an_endless_extraction_ends_with_its_task(start_bot, site, model, order):
    attributes = b" ".join(b"a%d=1" % number for number in range(280_000))
    site.pages["/tag"] = (200, HTML, b"<html><p %s>x</p>" % attributes)
    bot = start_bot({"web.allowHosts": "127.0.0.1"})
    owner, url = bot.person("owner"), f"{site.url}/tag"
    model.script(Call("read_url", url=url))
    owner.say("#chan", f"bot: {url}")
    wait_for(lambda: site.fetched)
    children = psutil.Process(bot.pid).children()
    [extractor] = [child for child in children if "extract.py" in " ".join(child.cmdline())]
    wait_for(lambda: extractor.cpu_times().user > 0.5)
    owner.say("#chan", order)
    # Well before the time limit would end it.
    wait_for(lambda: not alive(extractor.pid), timeout=5)
    owner.sync()
    assert "Traceback" not in bot.log()


@pytest.fixture
def paged(start_bot, project):
    port = free_port()
    http = {
        "supybot.servers.http.port": port,
        "supybot.servers.http.publicUrl": f"http://127.0.0.1:{port}/",
    }
    return start_bot({"pages": True, "workspace": project, **http})


def link_in(line):
    return re.search(r"http://\S+/copilot/[0-9a-f]{32}", line.text)[0]


def test_a_long_answer_links_to_a_page_that_lasts_until_cleared(paged, model):
    owner = paged.person("owner")
    answer = (
        "<script>alert(1)</script> ![x](https://example.invalid/x.png)\n\n```python\n"
        + "print(1)\n" * 9
        + "```"
    )
    model.script(Call("view", path="calc.py"), answer)
    owner.say("#chan", "bot: explain")
    line = owner.expect(r"\(more: http")
    assert len(line.raw) <= 512
    owner.say("#chan", "@copilot more")
    owner.expect("print")
    paged.restart()
    page = requests.get(link_in(line), timeout=10)
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "reading calc.py" in page.text
    assert not re.search("<script|<img", page.text)
    assert requests.get(f"{link_in(line)}/raw", timeout=10).text == answer
    owner.say("#chan", "@copilot clear")
    owner.expect("erased")
    assert requests.get(link_in(line), timeout=10).status_code == 404
    assert link_in(line)[-32:] not in paged.log()


def test_a_large_approval_links_to_its_diff_unless_it_is_secret(paged, model):
    owner = paged.person("owner")
    text = "".join(f"row {number}\n" for number in range(30))
    model.script(
        Call("create", path="big.txt", file_text=text),
        Call("create", path="big.key", file_text=text),
    )
    owner.say("#chan", "bot: write")
    assert "+row 29" in requests.get(f"{link_in(owner.expect('big.txt'))}/raw", timeout=10).text
    owner.say("#chan", "@copilot deny")
    assert "http" not in owner.expect("big.key").text
    owner.say("#chan", "@copilot show")
    assert owner.expect("row 0").target == "owner"


def test_an_image_does_not_break_a_model_that_cannot_see(start_bot, site, model):
    alice = start_bot({"web.allowHosts": "127.0.0.1"}).person("alice")
    url = f"{site.url}/dot.png"
    model.when(
        lambda request: "base64" in str(request.body), Fail(400, "image input is not supported")
    )
    model.script(Call("read_url", url=url), "I can't see it.")
    alice.say("#chan", f"bot: {url}")
    alice.expect("can't see it")
    ask(alice, model, "never mind")
