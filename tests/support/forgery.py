"""Taking certificates apart, damaging them, and packing them again."""

from collections import Counter
from fractions import Fraction

import numpy as np

from modmax import Certificate, CertificateError, verify
from modmax.certificate.records import pack, unpack


def opened(certificate):
    records = (unpack(bytes(record)) for record in certificate.records)
    return [
        (record.values, {name: array.astype(np.int64) for name, array in record.arrays.items()})
        for record in records
    ]


def closed(contents):
    return Certificate([pack(values, arrays) for values, arrays in contents])


def claim_little(contents):
    """Make the checker return whatever bound it believes."""
    contents[0][0].pop("tolerance", None)
    contents[0][0]["upper bound"] = str(10**9)


def lower(values, name, amount):
    values[name] = str(Fraction(values[name]) - Fraction(amount))


def check_mutants(oracle, certificate, count, rng):
    """Damage a proof in `count` ways, and count the outcomes. No accepted bound may be false.

    Half of the mutants lower the thresholds too, so that the damage has a lie to hide.
    """
    outcomes, maximum = Counter(), float(oracle.maximum)
    for attempt in range(count):
        contents, is_lie = opened(certificate), False
        claim_little(contents)
        for values, _ in contents:
            if "threshold" in values and attempt % 2:
                lower(values, "threshold", rng.choice([1e-8, 1e-3, 0.01, 0.1]))
                is_lie = True
        undamaged = closed(contents).records
        while closed(contents).records == undamaged or rng.random() < 0.3:
            mutate(contents, rng)
        try:
            verified = verify(oracle.problem, closed(contents))
        except CertificateError:
            outcomes["lie rejected" if is_lie else "rejected"] += 1
        else:
            outcomes["accepted"] += 1
            assert verified.upper_bound >= maximum
    return outcomes


def mutate(contents, rng):
    index = rng.randrange(1, len(contents))
    values, arrays = contents[index]
    kind = rng.choice(["entry", "entry", "scale", "pair", "value", "drop", "repeat", "close"])
    array = rng.choice(list(arrays.values())) if arrays else np.zeros(0, np.int64)
    if kind == "entry" and array.size:
        entry = tuple(rng.randrange(length) for length in array.shape)
        array[entry] = rng.choice([0, 1, -1, rng.randrange(10), 2**26, 2**60, 2**63 - 1, -(2**63)])
    elif kind == "scale":
        array //= rng.choice([-1, 2, 1000])
    elif kind == "pair" and (names := [n for n in ("merges", "together", "apart") if n in arrays]):
        name = rng.choice(names)
        arrays[name] = np.vstack([arrays[name], sorted(rng.sample(range(6), 2))])
    elif kind == "value" and values:
        values[rng.choice(list(values))] = rng.choice(
            [0, 1, 2, 30, 200, -1, 0.0, None, "x", [1], "1/3", "-1", "1/0"]
        )
    elif kind == "drop" and len(contents) > 2:
        del contents[index]
    elif kind == "repeat":
        contents.insert(index, contents[index])
    elif kind == "close":
        values["record"] = "close"
