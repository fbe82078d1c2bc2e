"""Derives the polynomials of the math built-ins, and compares them with those in the source.

Each is fitted by Remez's exchange algorithm, so that the largest error that it causes in the
built-in's result is least. The coefficients are then rounded to the nearest.
"""

import argparse
import math
import re
import struct
import sys
from dataclasses import dataclass
from decimal import Decimal, getcontext
from itertools import groupby
from pathlib import Path
from typing import Any, Callable

import mpmath as mp

BUILTINS = Path(__file__).resolve().parent.parent
SAMPLES = 600
MAX_EXCHANGES = 100
TOLERANCE = 2  # the factor by which a table's error may differ from the derived one's

mp.mp.dps = getcontext().prec = 80

Function = Callable[[Any], Any]  # of an mpmath number


@dataclass(frozen=True)
class Curve:
    """What a polynomial stands for, and the factor from its error to the result's."""

    name: str
    function: Function
    weight: Function
    low: float
    high: float
    fixed: tuple[float, ...] = ()  # leading coefficients that must be exact


@dataclass(frozen=True)
class Polynomial:
    curve: Curve
    is_double: bool
    degree: int


def relative(name: str, function: Function, low: float, high: float,
             fixed: tuple[float, ...] = ()) -> Curve:
    return Curve(name, function, lambda x: 1 / function(x), low, high, fixed)


def odd(name: str, function: Function, high: float) -> Curve:
    """P, where function(x) = x + x z P(z) and z = x^2."""
    def ratio(z: Any) -> Any:
        return function(mp.sqrt(z)) / mp.sqrt(z)
    return Curve(name, lambda z: (ratio(z) - 1) / z, lambda z: z / ratio(z), 0, high)


def log_ratio(z: Any) -> Any:
    """log((1 + s) / (1 - s)) / s, where z = s^2."""
    return 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z)


def erfc_curve(c: int, largest: float) -> Curve:
    """P, where erfc(a) = e^(-a^2) (1 - v) (1 + v P(v - 1/2)) and v = a / (a + c)."""
    def factor(w: Any) -> Any:
        v = w + 0.5
        a = c * v / (1 - v)
        return mp.erfc(a) * mp.exp(a * a) / (1 - v)
    return Curve("erfc", lambda w: (factor(w) - 1) / (w + 0.5), lambda w: (w + 0.5) / factor(w),
                 -0.5, largest / (largest + c) - 0.5)


def erf_tail(largest: float) -> Curve:
    """P, where erfc(1 + d) = 2^P(d). It is weighted for erf."""
    return Curve("erf_tail", lambda d: mp.log(mp.erfc(1 + d), 2),
                 lambda d: mp.ln2 * mp.erfc(1 + d) / mp.erf(1 + d), 0, largest - 1)


def stirling_series(z: Any) -> Any:
    """P, where lgamma(a) = (a - 1/2) log(a) - a + log(2 pi) / 2 + P(z) / a and z = 1 / a^2."""
    a = 1 / mp.sqrt(z)
    return a * (mp.loggamma(a) - (a - 0.5) * mp.log(a) + a - mp.log(2 * mp.pi) / 2)


def both(curve: Curve, double_degree: int, float_degree: int) -> list[Polynomial]:
    return [Polynomial(curve, True, double_degree), Polynomial(curve, False, float_degree)]


HALF_LN2 = math.log(2) / 2
QUADRANT = (math.pi / 4) ** 2
LOG_REACH = (3 - 2 * math.sqrt(2)) ** 2  # of s^2, where 1 + f is within a factor of sqrt(2) of 1

EXP = Curve("exp", lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / mp.expm1(r),
            -HALF_LN2, HALF_LN2)
EXP2 = relative("exp2", lambda r: 2**r, -0.5, 0.5, (1,))
COS = relative("cos", lambda z: mp.cos(mp.sqrt(z)), 0, QUADRANT, (1, -0.5))
ERF = relative("erf", lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z), 0, 1)
LOG_BY_ATANH = Curve("log", lambda z: (log_ratio(z) - 2) / z, lambda z: z / log_ratio(z),
                     0, LOG_REACH)
LOG = Curve("log", lambda f: (mp.log1p(f) - f) / f**2, lambda f: f**2 / mp.log1p(f),
            math.sqrt(0.5) - 1, math.sqrt(2) - 1)
LOG2 = relative("log2", lambda z: log_ratio(z) / mp.ln2, 0, LOG_REACH)
WIDE_LOG = Curve("wide_log", lambda z: (log_ratio(z) - 2 - 2 * z / 3) / z**2,
                 lambda z: z**2 / log_ratio(z), 0, LOG_REACH)
LGAMMA = relative("lgamma", lambda t: mp.loggamma(2 + t) / t, -0.5, 0.5)
GAMMA = relative("gamma", lambda t: mp.gamma(2 + t), -0.5, 0.5, (1,))
STIRLING = Curve("stirling", stirling_series, mp.sqrt, 0, 0.01)  # its error is absolute
# Of an angle in turns. Their errors are absolute.
NATIVE_SIN = Curve("native_sin", lambda z: mp.sinpi(2 * mp.sqrt(z)) / mp.sqrt(z), mp.sqrt, 0, 0.25)
NATIVE_COS = Curve("native_cos", lambda z: mp.cospi(2 * mp.sqrt(z)), lambda z: 1, 0, 0.25, (1,))

# In the order in which each file has them.
POLYNOMIALS = {
    "math/erf.cl": [Polynomial(erfc_curve(4, 27.3), True, 20),
                    Polynomial(erfc_curve(2, 10.1), False, 8)]
    + [Polynomial(erf_tail(6), True, 15), Polynomial(erf_tail(4), False, 5)] + both(ERF, 11, 5),
    "math/exp.cl": both(odd("sinh", mp.sinh, 1), 6, 2),
    "math/exponential.h": both(EXP, 10, 4),
    "math/gamma.cl": both(LGAMMA, 18, 9) + both(STIRLING, 5, 1) + [Polynomial(GAMMA, False, 8)],
    "math/inverse_trig.cl": both(odd("asin", mp.asin, 0.25), 11, 4)
    + both(odd("atan", mp.atan, 1), 19, 7),
    "math/log.cl": [Polynomial(LOG_BY_ATANH, True, 6), Polynomial(LOG, False, 8)],
    "math/pow.cl": [Polynomial(LOG2, True, 4), Polynomial(EXP2, True, 7)],
    "math/trig.cl": both(odd("sin", mp.sin, QUADRANT), 5, 2) + both(COS, 7, 4),
    "math/wide.h": [Polynomial(WIDE_LOG, True, 6), Polynomial(LOG_BY_ATANH, False, 2)],
    "vector/native.cl": [Polynomial(EXP2, False, 5), Polynomial(NATIVE_SIN, False, 5),
                         Polynomial(NATIVE_COS, False, 6)],
}


# ---- Fitting. Decimals are many times as fast as mpmath's numbers. ----

@dataclass(frozen=True)
class Sample:
    x: Decimal
    y: Decimal
    weight: Decimal

    def error(self, coefficients: list[Decimal]) -> Decimal:
        value = Decimal(0)
        for coefficient in reversed(coefficients):
            value = value * self.x + coefficient
        return (value - self.y) * self.weight


def sample(curve: Curve) -> list[Sample]:
    """At Chebyshev's nodes, which crowd at the ends as the error's extremes do."""
    middle, radius = (curve.low + curve.high) / 2, (curve.high - curve.low) / 2
    nodes = [middle - radius * mp.cospi(mp.mpf(2 * i + 1) / (2 * SAMPLES)) for i in range(SAMPLES)]
    return [Sample(*(Decimal(str(n)) for n in (x, curve.function(x), abs(curve.weight(x)))))
            for x in nodes]


def solve(rows: list[list[Decimal]]) -> list[Decimal]:
    """Gauss-Jordan elimination. Each row ends with its right-hand side."""
    for i in range(len(rows)):
        rows[i:] = sorted(rows[i:], key=lambda row: -abs(row[i]))
        pivot = [entry / rows[i][i] for entry in rows[i]]
        rows = [[entry - row[i] * p for entry, p in zip(row, pivot)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


def extremes(errors: list[Decimal], least: Decimal, count: int) -> list[int]:
    """The places of that many errors whose signs alternate, the largest among them."""
    def size(place: int) -> Decimal:
        return abs(errors[place])
    large = [place for place in range(len(errors)) if size(place) >= least]
    runs = groupby(large, key=lambda place: errors[place] > 0)
    places = [max(run, key=size) for _, run in runs]
    while len(places) > count:
        del places[0 if size(places[0]) < size(places[-1]) else -1]
    return places


def remez(samples: list[Sample], count: int) -> list[Decimal]:
    """The `count` coefficients with which the largest error is least."""
    places = [(2 * i + 1) * len(samples) // (2 * count + 2) for i in range(count + 1)]
    for _ in range(MAX_EXCHANGES):
        *coefficients, level = solve([
            [s.x**power for power in range(count)] + [(-1)**i / s.weight, s.y]
            for i, s in enumerate(samples[place] for place in places)])
        errors = [s.error(coefficients) for s in samples]
        if max(abs(error) for error in errors) <= abs(level) * Decimal("1.0001"):
            return coefficients
        places = extremes(errors, abs(level) * Decimal("0.9999"), count + 1)
    raise ArithmeticError("the exchange algorithm does not converge")


def derive(polynomial: Polynomial, samples: list[Sample]) -> list[float]:
    fixed = polynomial.curve.fixed
    for value in fixed:
        samples = [Sample(s.x, (s.y - Decimal(value)) / s.x, s.weight * abs(s.x)) for s in samples]
    found = [*map(float, fixed), *map(float, remez(samples, polynomial.degree + 1 - len(fixed)))]
    if polynomial.is_double:
        return found
    return [struct.unpack("f", struct.pack("f", value))[0] for value in found]


def largest_error(samples: list[Sample], coefficients: list[float]) -> float:
    exact = [Decimal(coefficient) for coefficient in coefficients]
    return float(max(abs(s.error(exact)) for s in samples))


# ---- The source ----

def read_tables(path: Path) -> list[list[float]]:
    def number(text: str) -> float:
        return float.fromhex(text) if "0x" in text else float(text)
    return [[number(text.strip().rstrip("f")) for text in table.split(",")]
            for table in re.findall(r"POLYNOMIAL\(\s*\w+,\s+([-\d][^)]*)\)", path.read_text())]


def spell(value: float, is_double: bool) -> str:
    return re.sub(r"\.?0*p", "p", value.hex()) + ("" if is_double else "f")


def compare(polynomial: Polynomial, table: list[float], prints_coefficients: bool) -> bool:
    samples = sample(polynomial.curve)
    derived = derive(polynomial, samples)
    error = largest_error(samples, derived)
    ratio = largest_error(samples, table) / error
    agrees = len(table) == len(derived) and 1 / TOLERANCE <= ratio <= TOLERANCE
    print(f"  {polynomial.curve.name}, {'double' if polynomial.is_double else 'float'}:",
          f"error {error:.2e}; the source has",
          "the same coefficients" if table == derived else f"{ratio:.3f} times that",
          *([] if agrees else ["(FAILED)"]))
    if prints_coefficients:
        print("   ", ", ".join(spell(value, polynomial.is_double) for value in derived))
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--print", action="store_true", help="print the derived coefficients")
    prints_coefficients = parser.parse_args().print

    results = []
    for path in sorted([*BUILTINS.rglob("*.cl"), *BUILTINS.rglob("*.h")]):
        name = str(path.relative_to(BUILTINS))
        tables, polynomials = read_tables(path), POLYNOMIALS.get(name, [])
        if len(tables) != len(polynomials):
            sys.exit(f"{name} has {len(tables)} polynomials, and this script {len(polynomials)}")
        if tables:
            print(name)
        results += [compare(polynomial, table, prints_coefficients)
                    for polynomial, table in zip(polynomials, tables)]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
