"""A value equals itself however it is written, and differs from itself perturbed."""

from fractions import Fraction

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gscore_mathparse.judge import judge
from gscore_mathparse.judgement import Reason, SolutionPair

FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F) if chr(code) not in "\\{}$"}
DRESSINGS = st.sampled_from(
    ["{}", "${}$", r"\({}\)", "**{}**", r"$\boxed{{{}}}$", "\n$$\n{}\n$$", "{}。", "`{}`"]
)
FRACTIONS = st.fractions(-(10**6), 10**6, max_denominator=1000)
SMALL = st.integers(-30, 30)
PIECES = [
    *"0129xyekCiπ∞±+-*/^_=<≤≈∈∪|!%°':,()[]{}$ \n或且即米分万的时",
    *(
        r"\frac",
        r"\sqrt",
        r"\log",
        r"\sin",
        r"\ln",
        r"\text{",
        r"\boxed{",
        "10^{99}",
        "0.5",
        "舍去",
        "极大值",
    ),
]
SOUP = st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map("".join)


def accepts(reference, answer):
    return judge(SolutionPair(f"最终答案：{answer}", reference)).equivalent


def spellings(value):
    sign, top, bottom = "-" * (value < 0), abs(value.numerator), value.denominator
    if bottom == 1:
        return [f"{sign}{top}", f"{sign}{top:,}", f"{sign}{top}.00", f"{sign}{top * 100}%"]
    found = [
        f"{sign}{top}/{bottom}",
        rf"{sign}\frac{{{top}}}{{{bottom}}}",
        rf"\dfrac{{{sign}{top * 3}}}{{{bottom * 3}}}",
    ]
    found.append(f"{'负' * len(sign)}{bottom}分之{top}")
    if top > bottom:
        found.append(rf"{sign}{top // bottom}\frac{{{top % bottom}}}{{{bottom}}}")
    if 10**9 % bottom == 0:
        found.append(f"{sign}{top // bottom}.{top % bottom * 10**9 // bottom:09}")
    return found


@st.composite
def written(draw, value):
    text = draw(st.sampled_from(spellings(value)))
    return draw(DRESSINGS).format(
        text.translate(FULL_WIDTH) if "\\" not in text and draw(st.booleans()) else text
    )


def polynomial(coefficients, power="x^{{{}}}"):
    terms = [f"{value:+}{power.format(n) if n else ''}" for n, value in coefficients if value]
    return "".join(terms).removeprefix("+")


@given(st.data(), FRACTIONS)
def test_a_number_equals_itself_however_written(data, value):
    assert accepts(data.draw(written(value)), data.draw(written(value)))


@given(st.data(), FRACTIONS, st.sampled_from([Fraction(1), Fraction(-1, 7), Fraction(1, 10**9)]))
def test_a_number_differs_from_itself_perturbed(data, value, change):
    assert not accepts(data.draw(written(value)), data.draw(written(value + change)))


@given(st.integers(2, 40), st.sampled_from([2, 3, 5, 6, 7, 10]), st.integers(1, 200))
def test_a_surd_equals_its_simplest_form_and_nothing_near_it(factor, radicand, digits):
    reference = rf"{factor}\sqrt{{{radicand}}}"
    assert accepts(reference, f"√{factor**2 * radicand}")
    assert not accepts(reference, rf"{reference}+10^{{-{digits}}}")


@given(st.data(), st.lists(SMALL.filter(bool), min_size=2, max_size=6))
def test_a_polynomial_equals_itself_reordered_and_not_with_one_coefficient_changed(data, coefficients):
    terms = list(enumerate(coefficients))
    (power, value), *others = shuffled = data.draw(st.permutations(terms))
    assert accepts(polynomial(terms), polynomial(shuffled, "*x**{}"))
    assert not accepts(polynomial(terms), polynomial([(power, value + 1), *others]))


@given(SMALL.filter(bool), SMALL.filter(bool))
def test_a_factorisation_must_stay_factored(first, second):
    reference = f"(x{first:+})(x{second:+})"
    assert accepts(reference, f"({second}+x)({first}+x)")
    assert not accepts(reference, polynomial([(2, 1), (1, first + second), (0, first * second)]))


@given(st.data(), st.lists(SMALL, min_size=2, max_size=4, unique=True))
def test_roots_come_in_any_order_and_lists_in_one(data, values):
    shuffled = data.draw(st.permutations(values))
    roots = "或".join(f"x={value}" for value in values)
    assert accepts(roots, ",".join(f"x_{n}={value}" for n, value in enumerate(shuffled, 1)))
    assert not accepts(roots, "或".join(f"x={value}" for value in shuffled[1:]))
    assert accepts(
        ",".join(f"{value}米" for value in values), "、".join(f"{value}00厘米" for value in shuffled)
    ) == (shuffled == values)


@given(
    SMALL, st.integers(1, 9), st.tuples(st.booleans(), st.booleans()), st.tuples(st.booleans(), st.booleans())
)
def test_an_interval_equals_its_inequality_if_the_ends_agree(low, width, ours, theirs):
    interval = f"{'(['[ours[0]]}{low},{low + width}{')]'[ours[1]]}"
    assert accepts(interval, f"{low}{'<≤'[theirs[0]]}x{'<≤'[theirs[1]]}{low + width}") == (ours == theirs)


@settings(max_examples=400)
@given(SOUP, SOUP, SOUP)
def test_any_text_gets_a_verdict_and_equals_itself(reference, answer, question):
    assume(reference.strip())
    assert judge(SolutionPair(f"最终答案：{answer}", reference, question=question)).reason in Reason
    assert accepts(reference, reference)
