from whyledger.search import words


def test_british_spelling_and_spelt_out_initials_are_the_same_words():
    assert words.terms("Colours, behaviour, an A.P.I.") == words.terms("colors behavior an API")
    assert words.terms("four hours") != words.terms("for hors")
