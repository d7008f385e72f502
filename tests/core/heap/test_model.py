"""Seeded random sequences of mutate, fork, fail and drop, checked against the deep-copy model of model.py."""

import contextlib
import copy
import json
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import strobe
from tests.core.heap.model import Model

PRELUDE = Path(__file__).with_name("model.scm").read_text(encoding="utf-8")
FAILURES = [
    ("(car '())", strobe.EvalError),
    ("(raise g0)", strobe.EvalError),
    ("(if)", strobe.EvalError),
    ("(divide-in-python 1 0)", strobe.EvalError),
    ("(", strobe.ReadError),
    ("(make-vector 10000000000)", strobe.LimitError),
    ("(expt 7 (expt 10 10))", strobe.LimitError),
    ("(let ((cycle (list 1))) (set-cdr! cycle cycle) cycle)", strobe.ConversionError),
]
MOST_WORLDS = 6


class Simulation:
    """A family of environments, each beside its model and the history of its global `stamp`."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.env, self.model, self.stamps = strobe.Environment(strobe.Limits(memory=1 << 20)), Model(), []
        self.others, self.handles = [], {}
        self.env["divide-in-python"], self.env["attempt"] = divmod, self.attempt
        self.env["hold!"], self.env["held"] = self.handles.__setitem__, self.handles.__getitem__
        self.env.eval(PRELUDE + self.model.setup())

    def attempt(self, source):
        with contextlib.suppress(strobe.EvalError):
            self.env.eval(source)

    def steps(self, model, depth=0):
        return " ".join(self.step(model, depth) for _ in range(self.random.randint(1, 6)))

    def step(self, model, depth):
        choice = self.random.random()
        if choice < 0.02:
            return "(churn 30)"
        if choice < 0.05:
            return "(replace-ballast!)"
        if choice < 0.09 and depth < 2:
            return f"(attempt {json.dumps(self.steps(model, depth + 1))})"
        if choice < 0.13 and depth < 2:
            return f"(attempt {json.dumps(self.steps(copy.deepcopy(model), depth + 1) + ' (car 0)')})"
        model.in_callback = depth > 0
        return model.step(self.random)

    def check(self, before=""):
        description, expected = self.model.describe()
        assert self.env.eval(f"{before} {description}") == expected, before
        assert self.env.history("stamp") == self.stamps[-8:]

    def mutate(self):
        self.stamps.append(self.random.randrange(10**6))
        source = f"{self.steps(self.model)} (define stamp {self.stamps[-1]})"
        if self.random.random() < 0.3:
            self.check(before=source)
        else:
            self.env.eval(source)

    def fail(self):
        failure, error = self.random.choice(FAILURES)
        with pytest.raises(error):
            self.env.eval(f"{self.steps(copy.deepcopy(self.model))} (define stamp 0) {failure}")

    def fork(self):
        self.others.append((self.env.fork(), replace(copy.deepcopy(self.model), held={}), list(self.stamps)))
        if len(self.others) > MOST_WORLDS:
            self.drop()

    def drop(self):
        if self.others:
            self.others.pop(self.random.randrange(len(self.others)))

    def release(self):
        if self.model.held:
            key = self.random.choice(list(self.model.held))
            del self.model.held[key], self.handles[key]

    def switch(self):
        self.others.append((self.env, self.model, self.stamps))
        self.env, self.model, self.stamps = self.others.pop(self.random.randrange(len(self.others)))

    def run(self, length):
        actions = {
            self.mutate: 8,
            self.fail: 2,
            self.fork: 3,
            self.drop: 1,
            self.release: 1,
            self.switch: 4,
            self.check: 2,
        }
        for action in self.random.choices(list(actions), list(actions.values()), k=length):
            action()
        self.check()
        for self.env, self.model, self.stamps in self.others:  # noqa: B020
            self.check()


@pytest.mark.parametrize("seed", range(12))
def test_environments_behave_like_deep_copies(collector, seed):
    Simulation(seed).run(300)
