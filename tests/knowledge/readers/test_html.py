import pytest

BODY = """
<h1>Kettles<a href="#kettles">¶</a></h1>
<p>It holds 10<sup>3</sup>&nbsp;ml of <b>wa</b>ter<sup><a href="#n">[1]</a></sup>.<br>No more.
<section id="navigation"><h2>Navigation</h2>Turn the dial.</section>
<ol start="3"><li><p>Fill it:</p><pre>if dry:
    fill()</pre><ul><li>slowly</ul><li>Boil.</ol>
<table><tr><th>Part<th>Size<th>Price<tr><td rowspan=2>Lid<td>S<td>4<tr><td>L<td>6</table>
<p hidden>Unseen.</p><script>track()</script><button>Copy</button>
"""
LINKS = '<a href="/">Home</a> | <a href="/shop">Shop</a>'


@pytest.mark.parametrize(
    "frame",
    [
        "{body}",
        "<header>Acme</header><nav>{links}</nav>{body}<footer>All rights reserved.</footer>",
        '<div>Buy now!</div><div role="main">{body}</div><div>Built with a tool.</div>',
        '<div>{links}</div><div class="sidebar">News</div>{body}<div id="footer">Acme</div>',
        '<form><div class="sidebar"><table><tr><td>{body}<td></table></div></form>',
        "<p>Buy now!</p><article>{body}<footer>Edit this page</footer></article>",
    ],
)
def test_the_content_is_kept_and_the_furniture_is_not(outline, frame):
    assert outline("a.html", frame.format(body=BODY, links=LINKS)) == [
        "heading 1: Kettles",
        "paragraph 0: It holds 10³ ml of water. No more.",
        "heading 2: Navigation",
        "paragraph 0: Turn the dial.",
        "item 1: 3. Fill it:",
        "code 1: if dry:\n    fill()",
        "item 2: - slowly",
        "item 1: 4. Boil.",
        "header_row 0: | Part | Size | Price |",
        "row 0: | Lid | S | 4 |",
        "row 0: | Lid | L | 6 |",
    ]


def test_the_title_leaves_out_the_name_of_the_site(read):
    assert read("a.html", "<title>Tea | Acme</title><h1>Tea</h1>").title == "Tea"
    assert read("a.html", "<title>Tea</title><h1>Welcome</h1>").title == "Tea"


@pytest.mark.parametrize("saved_as", ["shift_jis", "utf-8"])
def test_a_declared_encoding_counts_unless_the_bytes_are_utf8(read, saved_as):
    page = '<meta charset="shift_jis"><p>お茶です。'
    assert read("a.html", page.encode(saved_as)).text == "お茶です。"


def test_a_page_drawn_by_scripts_says_so(refusal):
    page = '<div id="app"></div><noscript>Enable scripts.</noscript><script>go()</script>'
    assert "scripts" in refusal("a.html", page)


def test_unclosed_tags_lose_no_text(read):
    assert read("a.html", "<font>word " * 400 + "<p>The end.").text.endswith("The end.")


@pytest.mark.parametrize(
    "page",
    [
        '<p>Our café opens early every day.</p><ul class="menu"><li>Soup, 4 euros</ul>',
        '<body style="display: none"><p>Soup, 4 euros',
        "<p>Soup, 4 euros<sup>\f</sup>",
    ],
)
def test_odd_pages_keep_their_content(read, page):
    assert "Soup, 4 euros" in read("a.html", page).text
