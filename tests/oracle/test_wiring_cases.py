import pytest

from corpus import laid_out
from oracle.wiring.score import MIN_RECALL, REPOSITORIES, Case, cases_of, found_in, main, score


def test_a_fifth_of_the_cases_are_negative():
    cases = [case for repository in REPOSITORIES for case in cases_of(repository)]
    assert len(set(cases)) >= 80
    assert sum(case.sign == "-" for case in cases) * 5 >= len(cases)


def test_the_scorer_tells_lines_and_files_apart():
    there, elsewhere = Case("+", "call", "a.py:1:f", "b.py:2:g"), Case("+", "call", "a.py:1:f", "b.py:3:g")
    forbidden, lookalike = Case("-", "call", "a.py:*:f", "*"), Case("-", "call", "aa.py:1:f", "*")
    result = score([there, elsewhere, forbidden, lookalike], [("call", "/src/a.py:1:f", "/src/b.py:2:g")])
    assert (result.missed, result.wrong, result.recall) == ([elsewhere], [forbidden], 0.5)


@pytest.mark.parametrize(("names", "message"), [([], "is not laid out in"), (["nothing"], "nothing has no cases")])
def test_what_cannot_be_scored_is_told(tmp_path, capsys, names, message):
    with pytest.raises(SystemExit, match="2"):
        main([*names, "--corpus", str(tmp_path)])
    assert message in capsys.readouterr().err


def test_no_case_is_wrong_and_nearly_all_are_found():
    roots = {name: laid_out(name) for name in REPOSITORIES}
    scores = [score(cases_of(name), list(found_in(root))) for name, root in roots.items()]
    assert [case for one in scores for case in one.wrong] == []
    assert 1 - sum(len(one.missed) for one in scores) / sum(one.positives for one in scores) >= MIN_RECALL
