"""What a float means, and floats that are no lower than an exact number."""

import math
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction


def as_decimal(number: float) -> Fraction:
    """Read a float as its shortest decimal, so that 0.1 is 1/10."""
    return Fraction(*Decimal(repr(float(number))).as_integer_ratio())


def rounded_up(exact: Fraction) -> float:
    """Return the least float that is no lower, both as it is stored and as it is printed."""
    number = float(exact)
    while Fraction(number) < exact or as_decimal(number) < exact:
        number = math.nextafter(number, math.inf)
    return number


def digits_up(number: float, digits: int) -> float:
    """Round up to so many significant digits."""
    return float(Context(digits, ROUND_CEILING).create_decimal(repr(float(number))))
