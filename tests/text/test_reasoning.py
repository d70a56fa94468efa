import pytest
from limnoria_copilot.text.reasoning import without_reasoning
from limnoria_copilot.text.reply import ReplyFilter


def read(text, opens_in_reasoning=False, *, step=1, cut=False):
    """What is passed on while it streams, what only at its end, and the filter."""
    reply = ReplyFilter(
        opens_in_reasoning=opens_in_reasoning, tools=["irc_who"], speakers=["bot"], addressee="ann"
    )
    streamed = "".join(reply.feed(text[at : at + step]) for at in range(0, len(text), step))
    return streamed, reply.close(cut=cut), reply


def answer(text, opens_in_reasoning=False, **options):
    return "".join(read(text, opens_in_reasoning, **options)[:2]).strip()


REASONED = [
    "<think>\nLet me see. It could be `anything`.\n</think>\n\nFour.",
    "<THINKING>hm</THINKING>Four.",
    "<think></think>Four.",
    "<think>```\nhalf a fence</think>Four.",
    "<reasoning>a <think> b</reasoning>Four.",
    "[THINK]hm[/THINK]Four.",
    "◁think▷hm◁/think▷Four.",
    "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>Four.",
    "analysisThe user asks. It is a sum.assistantfinalFour.",
    "finalFour.",
    "<|channel|>final<|message|>Four.<|return|>",
    "Four. <think>Was that right?</think>",
    "Four.\n<think>The model ran out of tok",
]


@pytest.mark.parametrize("text", REASONED)
def test_only_the_answer_is_left(text):
    assert without_reasoning(text) == "Four."


@pytest.mark.parametrize("habit", [False, None])
@pytest.mark.parametrize("text", REASONED)
def test_only_the_answer_is_posted_however_the_tags_are_cut(text, habit):
    assert {answer(text, habit, step=step) for step in (1, 3, 7, 1000)} == {"Four."}


def test_reasoning_after_code_is_removed():
    assert without_reasoning("```a```\n```\nb\n```\n<think>hm</think>") == "```a```\n```\nb\n```"


@pytest.mark.parametrize("step", [1, 5, 1000])
@pytest.mark.parametrize("habit", [None, True])
@pytest.mark.parametrize(
    "reasoning",
    [
        "The user wants a sum. So I should add.\n</think>\n\n",
        "I could use <tool_call> here. No.</think>",
        "We need to add. Easy.assistantfinal",
    ],
)
def test_the_chat_template_may_have_opened_the_reasoning(reasoning, habit, step):
    streamed, rest, reply = read(f"{reasoning}It is four. Sure.", habit, step=step)
    assert streamed.strip().startswith("It is four.")
    assert (streamed + rest).strip() == "It is four. Sure."
    assert reply.opened_in_reasoning
    assert not reply.wrote_call


def test_a_known_habit_is_not_fooled_by_half_a_fence():
    assert answer("Maybe ```py\nx = 1 so </think> Four.", True) == "Four."


def test_an_unknown_models_answer_is_held_whole():
    assert read("It is four. Sure.", None)[:2] == ("", "It is four. Sure.")
    assert read("It is four. Sure.", False)[0] == "It is four. Sure."


def test_reasoning_that_was_cut_off_is_no_answer():
    assert answer("The user wants a", True, cut=True) == ""
    assert answer("It is four and", None, cut=True) == "It is four and"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('<tool_call>{"name": "irc_who", "arguments": {}}</tool_call>', ""),
        ('Let me look.\n<tool_call>\n{"name": "made_up"}', "Let me look."),
        ('[TOOL_CALLS][{"name": "irc_who"}]', ""),
        ("<function=irc_who>{}</function>", ""),
        ('{"name": "irc_who", "parameters": {}}', ""),
        ('```json\n[{"name": "irc_who", "arguments": {}}]\n```', ""),
        ("analysisWho?assistantcommentary to=functions.irc_who json{}", ""),
    ],
)
def test_a_tool_call_written_as_text_is_never_passed_on(text, left):
    for step in (1, 4, 1000):
        streamed, rest, reply = read(text, step=step)
        assert ((streamed + rest).strip(), reply.wrote_call) == (left, True)


@pytest.mark.parametrize(
    "opening", ["bot: ", "<bot> ", "Ann: ", "ann, ", "@ann: ", "**bot:** ", "[AI] ann: ann: "]
)
def test_a_name_in_front_is_left_out(opening):
    assert {answer(f"{opening}It is four.", step=step) for step in (1, 3, 99)} == {"It is four."}


@pytest.mark.parametrize(
    "text",
    [
        "Strip `<think>` and `</think>` first.",
        "The <think> tag holds reasoning, up to </think>.",
        "It opens with <think>",
        "Use this:\n```xml\n<thought>kept</thought>\n```\n",
        "  a < b, [x] and <thin",
        "Qwen writes `<tool_call>` first.",
        '{"name": "ann", "age": 3}',
        "```json\n{}\n```",
        "analysis shows that the final word is yours.",
        "bot://x and annex: both stay, as does bot: here.",
    ],
)
def test_an_answer_about_the_tags_is_kept(text):
    assert without_reasoning(text) == text
    assert answer(text) == answer(text, None) == text.strip()
