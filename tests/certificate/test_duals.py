"""A step's bound is exactly that of the specification, however large its numbers are."""

import random
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import pytest
from brute_force import at_least

from modmax import CertificateError
from modmax.certificate import duals, factor, rows
from modmax.certificate.duals import Duals
from modmax.certificate.gains import Gains
from modmax.certificate.network import Network
from modmax.certificate.records import pack, unpack


def random_network(rng, count):
    network, size = Network.empty(count), rng.choice([5, 10**9, 10**40])
    for i, j in rng.sample(list(combinations(range(count), 2)), count):
        network.add(i, j, rng.randint(-size, size) * size)
    for model in range(rng.randrange(3)):
        for i in rng.sample(range(count), count - model):
            network.strengths[i][model] = rng.randrange(size), rng.randrange(size)
    return network, size**2


def random_duals(rng, count, size):
    """Return a record, and what it adds as a constant and a coefficient for each pair."""
    largest, added = rng.choice([9, 2**30, 2**63 - 1]), {}
    unit = Fraction(size, largest) * Fraction(rng.randint(1, 9), rng.choice([1, 7, 2**70]))
    kinds = rng.choices(["vector", "cycle"], k=rng.randrange(4))
    values, arrays = {"rows": kinds, "unit": str(unit)}, {}

    def add(i, j, amount):
        key = None if i == j else (min(i, j), max(i, j))
        added[key] = added.get(key, 0) + amount

    for number, kind in enumerate(kinds):
        length, n_rows = rng.randint(1, 6), rng.randint(1, 5)
        lines = [rng.choices(range(count), k=length) for _ in range(n_rows)]
        multipliers = [rng.randint(0, largest) for _ in lines]
        vectors = [
            rng.choices([-255, -2, -1, 1, 3], k=length) for _ in lines[:: rng.choice([1, 9])]
        ]
        arrays[f"entries {number}"] = np.diff(lines, axis=0, prepend=0)
        arrays[f"multipliers {number}"] = np.array(multipliers)
        arrays[f"coefficients {number}"] = np.array(vectors)
        for line, multiplier, b in zip(lines, multipliers, vectors * n_rows, strict=False):
            if kind == "cycle":
                terms = [(0, 0, length - 2), (line[0], line[-1], 1)]
                terms += [(i, j, -1) for i, j in pairwise(line)]
            else:
                terms = [(0, 0, Fraction(sum(x * x for x in b) - abs(sum(b)), 2))]
                terms += [
                    (line[p], line[q], b[p] * b[q]) for p, q in combinations(range(length), 2)
                ]
            for i, j, coefficient in terms:
                add(i, j, unit * multiplier * coefficient)
    if rng.random() < 0.6:
        entry, n_columns = rng.choice([3, 2**26]), rng.choice([0, 1, count, 40])
        clusters = range(count)
        if rng.random() < 0.5:
            clusters = sorted(rng.sample(clusters, rng.randint(1, count)))
            arrays["factor clusters"] = np.array(clusters)
        lines = [[rng.randint(-entry, entry) for _ in range(n_columns)] for _ in clusters]
        arrays["factor"] = np.tril(np.array(lines, np.int64), rng.choice([0, 99]))
        unit, whole = Fraction(size, 9 * entry**2), arrays["factor"].astype(object)
        values["factor unit"] = str(unit)
        for (i, j), product in np.ndenumerate(whole @ whole.T):
            add(clusters[i], clusters[j], unit * product)
    return unpack(pack(values, arrays)), added


@pytest.mark.parametrize("in_pieces", [False, True])
def test_the_bound_and_the_reduced_costs_are_exact(in_pieces, seeds, monkeypatch):
    if in_pieces:
        monkeypatch.setattr(factor, "TILE", 3)
        monkeypatch.setattr(rows, "MOST_DENSE", 0)
        monkeypatch.setattr(rows, "TERMS_PER_BATCH", 7)
        monkeypatch.setattr(duals, "PAIRS_PER_BATCH", 4)
    for seed in at_least(60, seeds):
        rng, count = random.Random(seed), 8
        (network, size), pairs = random_network(rng, count), list(combinations(range(count), 2))
        record, added = random_duals(rng, count, size)
        forbidden, asked = rng.sample(pairs, 3), rng.choices(pairs, k=4)
        reduced = {
            pair: 0 if pair in forbidden else network.gain(*pair) + added.get(pair, 0)
            for pair in pairs
        }
        found = Duals(record, np.arange(count), None, Fraction(1)).bound(
            Gains.of(network, list(range(count))), np.array(forbidden), np.array(asked)
        )
        assert found.bound == added.get(None, 0) + sum(max(r, 0) for r in reduced.values()), seed
        assert list(found.reduced) == [reduced[pair] * found.denominator for pair in asked], seed


@pytest.mark.parametrize("clusters", [[1, 1], [2, 1], [1, 3], [-1, 1], [0, 1, 2]])
def test_a_factor_names_each_of_its_clusters_once(clusters):
    values = {"rows": [], "unit": "1", "factor unit": "1"}
    arrays = {"factor": np.ones((2, 1), np.int64), "factor clusters": np.array(clusters)}
    with pytest.raises(CertificateError, match="factor"):
        Duals(unpack(pack(values, arrays)), np.arange(3), None, Fraction(1))


@pytest.mark.parametrize("least", [-(2**63), -(2**31) - 1, -5, 0, 2**31 - 200, 2**62])
@pytest.mark.parametrize("span", [0, 255, 256, 2**32 - 1, 2**32, 2**64])
def test_any_integers_survive_packing(least, span):
    most = min(least + span, 2**63 - 1)
    table = np.array([[least, most, (least + most) // 2], [most, most, least]])
    assert unpack(pack({}, {"table": table})).arrays["table"].tolist() == table.tolist()
