PAGE = """\
.. _top:

=======
Kettles
=======

.. toctree::

   other

Use
---

Boil with :func:`boil`::

    boil()

    pour()

#. Fill it.
#. Run this:

   .. code-block:: sh
      :linenos:

      kettle --on

.. note:: It gets
   hot.

   Very hot.

.. a comment
   that goes on

:Weight: 2 kg
:Colour: red

>>> boil()
100
"""

TABLES = """\
+------+-------+
| Part | Price |
+======+=======+
| Lid  | 4     |
+------+-------+

====  =====
Part  Price
====  =====
Base  9, or
      less
====  =====

.. list-table::
   :header-rows: 1

   * - Part
     - Price
   * - Cord
     - 2

The end.
"""


def test_a_page_is_laid_out(outline):
    assert outline("a.rst", PAGE) == [
        "heading 1: Kettles",
        "heading 2: Use",
        "paragraph 0: Boil with boil:",
        "code 0: boil()\n\n    pour()",
        "item 1: #. Fill it.",
        "item 1: #. Run this:",
        "code 1: kettle --on",
        "paragraph 0: It gets\n   hot.",
        "paragraph 0: Very hot.",
        "paragraph 0: :Weight: 2 kg",
        "paragraph 0: :Colour: red",
        "code 0: >>> boil()\n100",
    ]


def test_each_row_of_a_table_is_a_block(outline):
    assert [" ".join(line.split()) for line in outline("a.rst", TABLES)] == [
        "header_row 0: | Part | Price |",
        "row 0: | Lid | 4 |",
        "paragraph 0: Part Price",
        "paragraph 0: Base 9, or less",
        "item 1: * - Part - Price",
        "item 1: * - Cord - 2",
        "paragraph 0: The end.",
    ]
