import lxml.html
import pytest
from limnoria_copilot.core.page import Page
from limnoria_copilot.pages.render import render


def shown(markdown, title="Why?", steps=()):
    return lxml.html.fromstring(render(Page(title, markdown, steps, 86400.0)).encode())


def texts(document, path):
    return [element.text_content() for element in document.xpath(path)]


def test_a_page_has_its_title_date_answer_and_steps():
    page = shown("## So\n**yes**, 2*3*4 in __init__.py", steps=("Read a.py", "Ran make"))
    assert texts(page, "//title | //h1") == ["Why?", "Why?"]
    assert "1970-01-02 00:00 UTC" in texts(page, "//header")[0]
    assert texts(page, "//main/*") == ["So", "yes, 2*3*4 in __init__.py"]
    assert texts(page, "//strong") == ["yes"]
    assert texts(page, "//footer//li") == ["Read a.py", "Ran make"]


def test_a_page_without_steps_has_no_section_for_them():
    assert not shown("Hi").xpath("//footer")


@pytest.mark.parametrize(
    ("language", "keywords"), [("Python x", ["if"]), ("nonesuch", []), ("", [])]
)
def test_code_is_exact_and_highlighted_if_its_language_is_known(language, keywords):
    code = "\nif a*b*c < d:\n\tf('&amp;')\n"
    page = shown(f"```{language}\n{code}```")
    assert texts(page, "//pre") == [code]
    assert texts(page, "//span[@class='k']") == keywords


def test_a_diff_is_coloured_line_by_line():
    diff = "--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1,2 @@\n same\n--- comment\n+<new>\n"
    page = shown(f"```diff\n{diff}```")
    assert texts(page, "//pre") == [diff]
    assert page.xpath("//pre//span/@class") == ["file", "file", "hunk", "same", "removed", "added"]


def test_nothing_in_a_diff_is_hidden():
    page = shown("```diff\n+\ta\r-b\u202e\u200b\n```")
    assert texts(page, "//pre//span") == ["+\ta‹\\r›-b‹\\u202e›‹\\u200b›\n"]


def test_a_table_is_aligned_without_style_attributes():
    page = shown("| a | b |\n|---|--:|\n| 1 | 2 |")
    assert page.xpath("//td/@class") == ["left", "right"]
    assert not page.xpath("//@style")


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "</title></h1></li><img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](JaVa&#83;cript:x) <vbscript:x> [c](data:text/html,x)",
        "![a](data:image/png;base64,AA) [b](//a.example) [c](/admin)",
        '```"><script>\n</code></pre><script>x</script>\n```',
        "```html\n<script>x</script>\n```\n```diff\n+<script>x</script>\n```",
        "{style} \0 \ud800",
    ],
)
def test_what_the_model_wrote_stays_text(text):
    page = shown(text, title=text, steps=(text,))
    tags = {element.tag for element in page.body.iterdescendants()}
    assert tags <= {
        "header",
        "main",
        "footer",
        "h1",
        "h2",
        "p",
        "a",
        "ol",
        "li",
        "pre",
        "code",
        "span",
    }
    assert page.xpath("//@href | //@src") == ["raw"]


def test_an_image_becomes_a_link():
    page = shown('![<b>cat](https://a.example/c.png?a="b") [docs](https://a.example/)')
    assert page.xpath("//main//@href") == [
        "https://a.example/c.png?a=%22b%22",
        "https://a.example/",
    ]
    assert texts(page, "//main//a") == ["<b>cat", "docs"]
    assert not page.xpath("//img | //b")


def test_a_huge_answer_is_all_there_but_only_its_start_is_parsed():
    page = shown("```python\nif a < b: pass\n```\n" * 35_000)
    assert page.text_content().count("if a < b") == 35_000
    assert 100 < len(page.xpath("//pre")) < 3_000


@pytest.mark.parametrize(
    "markdown",
    [
        ("|a" * 200 + "|\n" + "|-" * 200 + "|\n" + "a\n" * 200 + "\n") * 40,
        f"[a]: https://a.example/{'x' * 20_000}\n\n" + "[a] " * 5_000,
    ],
    ids=["padded tables", "references"],
)
def test_little_text_cannot_make_a_huge_page(markdown):
    assert len(render(Page("", markdown, (), 0))) < 3 * len(markdown)
