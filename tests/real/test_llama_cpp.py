"""What a user sees on a real model server. So small a model is asked only what it surely knows."""

from pathlib import Path

from harness import MODEL_NAME, wait_for
from harness.talk import status, texts
from limnoria_copilot.providers import catalog, presets

SLOW = 120
BRIEF = ("--predict", 60, "--reverse-prompt", "\n")
ENDLESS = ("--ignore-eos", "--repeat-penalty", 1.3)
STORY = "bot: Tell me a long story about a dragon."


def knows_paris(person, preamble=""):
    person.say("#chan", f"bot: {preamble}What is the capital of France?")
    assert "Paris" in person.expect(r"\[AI\]", timeout=SLOW).text


def stop_midway(llama, person):
    person.say("#chan", STORY)
    person.expect(r"\[AI\]", timeout=SLOW)
    assert llama.busy()
    person.say("#chan", "@copilot stop")
    person.expect("Stopped")
    wait_for(lambda: not llama.busy())


def test_a_question_is_answered_and_the_model_is_listed(start):
    _llama, owner = start(*BRIEF)
    knows_paris(owner)
    owner.say("#chan", "@copilot models")
    owner.expect(f"Models: {MODEL_NAME}$")


def test_lines_arrive_while_the_model_writes_and_stop_frees_the_server(start):
    llama, owner = start(*ENDLESS)
    stop_midway(llama, owner)
    assert "cancel task" in llama.log()


def test_the_server_says_what_it_runs_the_model_with(start):
    llama, _owner = start("--ctx-size", 1024)
    provider = presets.resolve(presets.ProviderSettings("custom", llama.url), {})
    assert catalog.describe(provider, MODEL_NAME, SLOW) == catalog.Reported(1024, False, False)


def test_the_doctor_finds_a_sound_set_up_and_then_a_server_that_is_down(start):
    llama, owner = start(*BRIEF)
    owner.say("bot", "copilot doctor")
    owner.expect("ok models: 1 listed")
    owner.expect(f"ok completion: {MODEL_NAME} answered", timeout=SLOW)
    owner.expect("Done")
    llama.__exit__()
    owner.say("bot", "copilot doctor")
    owner.expect("FIX completion: .*can't reach the provider", timeout=SLOW)


def test_a_conversation_goes_on_past_the_window(start):
    llama, owner = start("--ctx-size", 1024, *BRIEF)
    # Each digit is a token, so that these are more than the window together, and none alone.
    for digit in "1234":
        knows_paris(owner, f"My number is {digit * 300}. ")
        wait_for(lambda: not llama.busy() and "idle" in status(owner), timeout=SLOW)
    assert not [text for text in texts(owner) if "That is too long" in text]


def test_a_window_that_holds_no_question_is_named_as_the_cause(start):
    _llama, owner = start("--ctx-size", 256)
    owner.say("#chan", f"bot: Say OK. My number is {'7' * 300}.")
    owner.expect("too long|too small", timeout=SLOW)


def test_a_server_that_refuses_tools_answers_without(start):
    _llama, owner = start("--no-jinja", *BRIEF)
    knows_paris(owner)


def test_a_template_that_demands_alternating_roles_answers_after_a_stop(start):
    template = Path(__file__).with_name("alternating.jinja")
    llama, owner = start("--chat-template-file", template, *ENDLESS)
    stop_midway(llama, owner)
    owner.say("#chan", "bot: What is the capital of France?")
    assert "[AI]" in owner.expect(timeout=SLOW).text
