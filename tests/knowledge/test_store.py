from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent.core.errors import StorageError
from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.layout import Block, BlockKind, Layout, Syntax
from lmm_agent.knowledge.store import Changes, DocumentRow, DocumentStore
from lmm_agent.storage.database import Database

offsets = st.integers(0, 999)
blocks = st.builds(Block, st.sampled_from(BlockKind), offsets, offsets, offsets)
layouts = st.builds(
    Layout, st.lists(blocks).map(tuple), st.sampled_from(Syntax), st.lists(offsets).map(tuple)
)
documents = st.builds(
    Document, id=st.text(min_size=1), title=st.text(), text=st.text(), layout=st.none() | layouts
)
NOTE = Document(id="note", title="Bees", text="Bees sleep.")


def store_of(*documents, database=None):
    store = DocumentStore(database or Database(None))
    store.write(Changes(documents=[DocumentRow.of(document) for document in documents]))
    return store


@given(documents)
def test_a_document_comes_back_as_it_went_in(document):
    assert list(store_of(document).documents([document.id])) == [document]


def test_a_lone_surrogate_is_replaced_without_moving_offsets():
    (stored,) = store_of(replace(NOTE, text="a\ud83db\0\r\n")).documents(["note"])
    assert stored.text == "a\ufffdb\0\r\n"


def test_more_documents_than_one_query_takes():
    many = [replace(NOTE, id=f"{n:04}") for n in range(450)]
    store = store_of(*many)
    assert list(store.documents(store.ids())) == many


def test_title_text_and_layout_all_count_as_a_change():
    changes = [{}, {"title": "Wasps"}, {"text": "Bees fly."}, {"layout": Layout(())}]
    assert len({DocumentRow.of(replace(NOTE, **change)).digest for change in changes}) == 4


def test_the_revision_moves_only_with_the_documents():
    store = store_of(NOTE)
    revision = store.revision()
    store.write(Changes(removed_files=["/gone.pdf"]))
    assert store.revision() == revision
    store.write(Changes(removed_ids=["note"]))
    assert store.revision() != revision


def test_a_garbled_layout_is_reported_as_damage():
    database = Database(None)
    store = store_of(NOTE, database=database)
    database.query("UPDATE documents SET layout = '{\"blocks\": 7}'")
    with pytest.raises(StorageError, match="damaged"):
        list(store.documents(["note"]))
