"""The compiled loops that find a reference's wording in another text. Their callers allocate."""

from gscore_ngram.compiling import kernel
from gscore_ngram.kernels import EMPTY, Integers, slot_of

REACH = 8
"""The most symbols by which two clauses may differ at one place and still line up across it."""
# These two keep the time linear. Real clauses are far shorter, and far less repetitive.
LONGEST_POINT = 256
CANDIDATES = 16


@kernel
def find(
    keys: Integers, sought: Integers, among: Integers, table: Integers, first: Integers, following: Integers
) -> None:
    """For each key of each `sought` text, its `first` place in that pair's `among` text, or EMPTY.

    The texts are given by their bounds in `keys`. `following` links each place to the next of the same key.
    """
    held, places = table[0], table[1]
    for pair in range(len(among) - 1):
        bits = 1
        while 1 << bits < 3 * (among[pair + 1] - among[pair]):
            bits += 1
        for slot in range(1 << bits):
            held[slot] = places[slot] = EMPTY
        for place in range(among[pair + 1] - 1, among[pair] - 1, -1):
            slot = slot_of(keys[place], held, bits)
            held[slot], following[place], places[slot] = keys[place], places[slot], place
        for place in range(sought[pair], sought[pair + 1]):
            first[place] = places[slot_of(keys[place], held, bits)]


@kernel
def line_up(
    points: Integers,
    clauses: Integers,
    first: Integers,
    following: Integers,
    cells: Integers,
    partners: Integers,
) -> None:
    """Gives each point's bigrams `partners`: the best chain of equal bigrams within one clause of the answer.

    A cell is a bigram's place in the reference and in the answer, the gain of the best chain that ends with
    them, and that chain's previous cell. A symbol in common gains 10, and a gap costs 2 for each symbol
    of its longer side.
    """
    for point in range(len(points) - 1):
        count, oldest, best = 0, 0, EMPTY
        for ours in range(points[point], min(points[point + 1], points[point] + LONGEST_POINT)):
            while oldest < count and cells[oldest, 0] < ours - REACH - 2:
                oldest += 1
            theirs, earlier = first[ours], count
            while theirs != EMPTY and count < earlier + CANDIDATES:
                gain, previous = 20, EMPTY
                for cell in range(oldest, earlier):
                    our_step, their_step = ours - cells[cell, 0], theirs - cells[cell, 1]
                    if our_step == their_step == 1:
                        chained = cells[cell, 2] + 10
                    elif our_step > 1 and 1 < their_step <= REACH + 2:
                        chained = cells[cell, 2] + 20 - 2 * max(our_step, their_step)
                    else:
                        continue
                    if chained > gain and clauses[theirs] == clauses[cells[cell, 1]]:
                        gain, previous = chained, cell
                cells[count, 0], cells[count, 1], cells[count, 2], cells[count, 3] = (
                    ours,
                    theirs,
                    gain,
                    previous,
                )
                if best == EMPTY or gain > cells[best, 2]:
                    best = count
                count += 1
                theirs = following[theirs]
        while best != EMPTY:
            partners[cells[best, 0]] = cells[best, 1]
            best = cells[best, 3]
