from lmm_agent.language.nearest import did_you_mean, nearest


def test_case_and_accents_do_not_count():
    assert nearest("adelei", ["Gentoo", "Adélie"]) == ["Adélie"]


def test_the_sentence_lists_the_best_first():
    assert did_you_mean("colr", ["colour", "color", "size"]) == 'Did you mean "color" or "colour"?'


def test_nothing_near_gives_no_sentence():
    assert did_you_mean("zebra", ["size"]) == ""
