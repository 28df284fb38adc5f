from hypothesis import example, given
from hypothesis import strategies as st

from whyledger.search import words
from whyledger.search.postings import Postings

_TEXT = st.text(st.sampled_from("as1 \n\xa0\u3000\u200b\u0301¨'’-.#ßΣ会議ि") | st.characters())


@given(st.lists(_TEXT, min_size=1, max_size=4))
@example(["", "?"])
@example(["We’ve PAY-142 ,C++ e-mail's e-mail's", "x" * 40, "x" * 40 + " 会議の 会"])
def test_reading_word_by_word_finds_the_terms_of_each_whole_text(texts):
    postings, wanted = Postings(), {}
    for first in (0, len(texts)):
        postings.add(texts, range(first, first + len(texts)))
    for label, text in enumerate(texts * 2):
        for term in words.terms(text):
            wanted.setdefault(term, []).append(label)
    assert {term: list(postings.uses(term)) for term in wanted} == wanted
    assert len(postings.add(texts, [0] * len(texts))[0]) == sum(map(len, wanted.values())) // 2
