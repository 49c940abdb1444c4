import pytest

from lmm_agent.core.errors import ReadError
from lmm_agent.knowledge.document import read_file
from lmm_agent.knowledge.markup import visible_text


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a name, and read the file."""

    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, **options)

    return read


@pytest.fixture
def refusal(read):
    """The reason why such a file is not read."""

    def refusal(name, content, **options):
        with pytest.raises(ReadError) as caught:
            read(name, content, **options)
        assert caught.value.source.endswith(name)
        return caught.value.reason

    return refusal


@pytest.fixture
def outline(read):
    """Such a file's blocks, each as "kind level: the text that a reader sees"."""

    def outline(name, content):
        document = read(name, content)
        lines = []
        for kind, start, end, level in document.layout.blocks:
            text = document.text[start:end]
            seen = text if kind == "code" else visible_text(text, document.layout.syntax)
            lines.append(f"{kind} {level}: {seen}")
        return lines

    return outline
