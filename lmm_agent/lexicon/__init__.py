"""What words mean: layers of entries over the links of WordNet.

``entries`` has the entries and their layers, ``wordnet`` reads the extract of WordNet, and
``lexicon`` joins the two in the value that an agent owns.
"""

from lmm_agent.lexicon.entries import CORE_SOURCE, Entry, Kind, Layer, Phrase, phrase_of
from lmm_agent.lexicon.lexicon import CORE, Lexicon, lexicon_of
from lmm_agent.lexicon.wordnet import Sense, SenseLink

__all__ = [
    "CORE",
    "CORE_SOURCE",
    "Entry",
    "Kind",
    "Layer",
    "Lexicon",
    "Phrase",
    "Sense",
    "SenseLink",
    "lexicon_of",
    "phrase_of",
]
