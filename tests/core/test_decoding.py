import codecs

import pytest

from lmm_agent import Document
from lmm_agent.storage.decoding import NotTextError, decode

WORDS = "Łódź, 20 €, “東京”, Ελλάδα"


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("stray", ["é", "’", "€", "ÄÖ", "ß"])
def test_a_stray_byte_leaves_the_rest_of_utf8_as_it_is(mark, stray):
    odd, rest = stray.encode("cp1252"), WORDS.encode()
    assert decode(mark + odd + rest + odd + rest + odd) == WORDS.join([stray] * 3)


@pytest.mark.parametrize(
    ("label", "saved_as", "text"),
    [
        ("gb2312", "gb18030", "朱镕基 €𠀀"),
        ("Shift_JIS", "cp932", "①番の髙橋"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("iso-8859-1", "cp1252", "“5 €”"),
        ("us-ascii", "cp1252", "„Gruß“"),
        ("iso-8859-9", "cp1254", "“Şişli”"),
        ("tis-620", "cp874", "ไทย…"),
        ("iso-2022-jp", "iso2022_jp", "お茶"),
        ("utf-16", "utf-8", "Tea"),
        ("hex", "utf-8", "Café"),
    ],
)
def test_a_charset_label_means_what_it_does_in_a_browser(tmp_path, label, saved_as, text):
    page = tmp_path / "page.html"
    page.write_bytes(f'<meta charset="{label}"><p>{text}</p>'.encode(saved_as))
    assert Document.read(page).text == text


def test_a_stray_byte_leaves_the_rest_of_a_declared_encoding_as_it_is():
    assert decode("二楼".encode("gbk") + b"\xff", declared="gbk") == "二楼ÿ"


def test_the_callers_encoding_is_final():
    with pytest.raises(NotTextError, match="not utf-8"):
        decode(b"caf\xe9", "utf-8")
