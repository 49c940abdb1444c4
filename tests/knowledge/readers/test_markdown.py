PAGE = """\
---
title: "Kettles"
---
# Use<a name="use"></a> #

[![build](a.svg)](b)

<!-- a comment

that goes on -->

Fill it\\.
Then wait\\.

Care {#care}
----

1. Descale it:

   ```sh
   # not a heading
   ```
   - monthly

> Never run it
> dry.

| Part | Price |
| --- | --- |
| Lid | 4 |

<div><h3>Legal</h3><p>No <b>refunds</b>.</p><script>track()</script></div>

!!! warning

    It gets hot.
"""


def test_a_page_is_laid_out(outline):
    assert outline("a.md", PAGE) == [
        "heading 1: Use",
        "paragraph 0: Fill it.\nThen wait.",
        "heading 2: Care",
        "item 1: 1. Descale it:",
        "code 1: ```sh\n   # not a heading\n   ```",
        "item 2: - monthly",
        "paragraph 0: Never run it\ndry.",
        "header_row 0: | Part | Price |",
        "row 0: | Lid | 4 |",
        "heading 3: Legal",
        "paragraph 0: No refunds.",
        "paragraph 1: warning",
        "paragraph 1: It gets hot.",
    ]


def test_the_title_is_declared_or_the_top_heading(read):
    assert read("a.md", PAGE).title == "Kettles"
    assert read("a.md", "Intro.\n\n## Aside\n\n# The `tea` \\- guide").title == "The tea - guide"


def test_text_between_two_rules_is_not_front_matter(outline):
    assert outline("a.md", "---\n\nKeep this.\n\n---\n") == ["paragraph 0: Keep this."]
