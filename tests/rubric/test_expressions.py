import json
import random

import numpy as np
import pytest
import sympy as sp

from autograder.rubric import Answer
from autograder.rubric.standards import Undecidable
from autograder.sandbox.values import decode, encode

n, k, p = sp.symbols("n k p", positive=True)
LOG_LIKELIHOOD = k * sp.log(p) + (n - k) * sp.log(1 - p)


def verdict(value, solver, **options):
    rng = np.random.default_rng(0)
    answer = Answer(rng)
    at = {"n": rng.uniform(20, 40, 9), "k": rng.uniform(1, 19, 9), "p": rng.uniform(0.1, 0.9, 9)}
    answer.is_expression(solver, at=at, **options)
    return answer.checks[0].mark([[decode(json.loads(json.dumps(encode(value))))]])


def log_likelihood(n, k, p):
    return k * np.log(p) + (n - k) * np.log(1 - p)


@pytest.mark.parametrize(
    "form",
    [
        sp.log(p**k * (1 - p) ** (n - k)),
        k * sp.log(p / (1 - p)) + n * sp.log(1 - p),
        k * (sp.log(-p) - sp.log(p - 1)) + n * sp.log(1 - p),
        LOG_LIKELIHOOD.subs({each: sp.Symbol(each.name) for each in (n, k, p)}),
        sp.Integral(sp.diff(k * sp.log(p), p), p) + (n - k) * sp.log(1 - p),
        sp.Piecewise((LOG_LIKELIHOOD, p < 1), (0, True)),
        sp.UnevaluatedExpr(LOG_LIKELIHOOD),
        [LOG_LIKELIHOOD],
    ],
    ids=str,
)
def test_any_equivalent_form_is_right(form):
    assert verdict(form, log_likelihood).credit == 1


@pytest.mark.parametrize(
    "form",
    [
        *(-LOG_LIKELIHOOD, LOG_LIKELIHOOD + 1, LOG_LIKELIHOOD * 1.00001, LOG_LIKELIHOOD + sp.I),
        *(sp.nan, sp.zoo, 0, None, str(LOG_LIKELIHOOD), [LOG_LIKELIHOOD, 0]),
        LOG_LIKELIHOOD.subs(k, sp.Symbol("m")),
        sp.Function("log")(p),
        sp.Pow(n, sp.Pow(n, sp.Pow(n, n))),
    ],
    ids=str,
)
def test_anything_else_is_wrong(form):
    assert verdict(form, log_likelihood).credit == 0


def test_a_constant_is_free_only_where_the_rubric_says_so():
    with_constant = LOG_LIKELIHOOD + sp.log(sp.binomial(n, k)) + sp.Symbol("C")
    assert verdict(with_constant, log_likelihood, up_to_constant_in=["p"]).credit == 1
    assert verdict(LOG_LIKELIHOOD + p, log_likelihood, up_to_constant_in=["p"]).credit == 0
    assert verdict(with_constant, log_likelihood).credit == 0


def test_a_named_mistake_is_recognised_in_any_form():
    mistakes = {"Mind the tails.": lambda n, k, p: k * np.log(p)}
    assert verdict(sp.log(p**k), log_likelihood, mistakes=mistakes).mistakes == ["Mind the tails."]


def test_an_unknown_function_goes_to_a_person():
    with pytest.raises(Undecidable, match="LambertW"):
        verdict(sp.LambertW(p), log_likelihood)


@pytest.mark.parametrize("seed", range(20))
def test_random_expressions_agree_with_sympy(seed):
    rng = random.Random(seed)
    steps = [sp.Add, sp.Mul, sp.Max, lambda a, b: a / b, lambda a, b: sp.log(1 + a) + sp.sqrt(b)]

    def grown(depth):
        leaf = rng.choice([n, k, p, sp.Rational(2, 3), sp.pi])
        return rng.choice(steps)(grown(depth - 1), grown(depth - 1)) if depth else leaf

    expression = grown(3)
    solver = sp.lambdify([n, k, p], expression, "math")
    assert verdict(sp.expand(expression), solver).credit == 1
    assert verdict(expression * (1 + p / 1000), solver).credit == 0
