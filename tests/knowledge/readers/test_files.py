import os
import subprocess
import sys
from pathlib import Path

import pytest

from lmm_agent.core.errors import ReadError
from lmm_agent.core.limits import MAX_FILE_BYTES
from lmm_agent.knowledge.document import read_file
from lmm_agent.knowledge.readers.formats import SUFFIXES

TEXT = "Café hours\n==========\n\nThe “œuvre” costs €5 –\nnever more.\n"


@pytest.mark.parametrize("suffix", [".txt", ".md", ".rst", ".html"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "windows-1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_saved_form_reads_like_the_clean_file(read, suffix, encoding, newline):
    saved = TEXT.replace("\n", newline).encode(encoding)
    assert read(f"a{suffix}", saved) == read(f"a{suffix}", TEXT)


def test_other_encodings_are_given_by_name(read, refusal):
    assert read("a.txt", "Привет".encode("cp1251"), encoding="cp1251").text == "Привет"
    assert read("a.txt", "Hi".encode("utf-8-sig"), encoding="utf-8").text == "Hi"
    assert 'unknown encoding "klingon"' in refusal("a.txt", "Hi", encoding="klingon")
    assert "not ascii text" in refusal("a.txt", "Café", encoding="ascii")


def test_the_id_is_the_path_as_given_and_the_title_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("leave_policy-2024.TXT").write_text("Ask first.")
    document = read_file("./leave_policy-2024.TXT")
    assert (document.id, document.title) == ("./leave_policy-2024.TXT", "leave policy 2024")


def test_a_file_of_another_name_is_read_by_its_content(read):
    assert read("LICENSE", "Free to use.").text == "Free to use."
    assert read("saved", "<!DOCTYPE html><p>Free to use.</p>").text == "Free to use."


@pytest.mark.parametrize("suffix", sorted(SUFFIXES))
def test_empty_and_binary_files_are_refused_in_every_format(refusal, suffix):
    assert "empty" in refusal(f"a{suffix}", b"")
    cause = "damaged" if suffix in (".pdf", ".docx", ".pptx", ".epub") else "binary"
    assert cause in refusal(f"a{suffix}", bytes(range(256)) * 8)


def test_blank_and_unsupported_files_are_refused(refusal):
    assert "empty" in refusal("a.md", "\ufeff \n<!-- to do -->\n")
    assert "unsupported format; save it as DOCX" in refusal("a.rtf", r"{\rtf1 Hello}")


def test_an_oversized_file_is_refused_unread(tmp_path, monkeypatch):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    monkeypatch.setattr(Path, "read_bytes", lambda _: pytest.fail("the file was read"))
    with pytest.raises(ReadError, match="too large: the limit is 50 MiB"):
        read_file(tmp_path / "big.txt")


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(ReadError, match=r"gone\.txt: there is no such file"):
        read_file(tmp_path / "gone.txt")
    with pytest.raises(ReadError, match="folder"):
        read_file(tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")
    with pytest.raises(ReadError, match="not a regular file"):
        read_file(tmp_path / "pipe.txt")


def test_a_forbidden_file_is_named(refusal, monkeypatch):
    def deny(_):  # File modes do not stop root, whom containers run as.
        raise PermissionError

    monkeypatch.setattr(Path, "read_bytes", deny)
    assert "permission" in refusal("a.txt", "Secret.")


def test_importing_the_readers_loads_no_format_library():
    code = "import sys, lmm_agent.knowledge.readers.plain; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"bs4", "docx", "httpx", "lxml", "markdown_it", "pypdfium2"} & set(loaded)
