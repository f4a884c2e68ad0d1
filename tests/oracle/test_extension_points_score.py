import math

from oracle.extension_points.score import rank_of

POINTS = [
    {"name": "Glaze", "file": "kiln/old_glazes.py", "score": 3.0},
    {"name": "Sieve", "file": "src/main/java/org/mill/Sieve.java", "score": 2.0},
    {"name": "Weave", "file": "lib/weave.js", "score": 2.0},
    {"name": "Glaze", "file": "kiln/glazes/__init__.py", "score": 1.0},
]


def test_a_tie_gives_a_best_and_a_worst_rank():
    assert rank_of("loom/lib/weave:Weave", POINTS) == rank_of("mill/org.mill.Sieve:Sieve", POINTS) == (2, 3)


def test_a_namesake_in_another_module_does_not_count():
    assert rank_of("kiln.glazes:Glaze", POINTS) == (4, 4)
    assert rank_of("kiln.ovens:Glaze", POINTS) == (math.inf, math.inf)
