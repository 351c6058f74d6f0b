"""The propagation of undefined bits: its rules, and its two translations."""

import pytest

ERRORS = "--collect=errors"


@pytest.mark.parametrize("seed, trials", [
    (1, 40), *(pytest.param(seed, 1000, marks=pytest.mark.soak) for seed in range(2, 7))])
def test_a_bit_that_is_called_defined_never_changes(memq, program, seed, trials):
    output = memq("run", ERRORS, "--", program("analyses/varied_bits.c"), seed, trials).stdout
    results = [line.split("|") for line in output.splitlines()]
    assert len(results) > 300
    assert [text for wrong, _, text in results if int(wrong)] == []
    # Calling every bit undefined would be right too, and useless.
    bits = trials * 20 * 64
    assert [text for _, undefined, text in results if not 0 < int(undefined) < bits / 2] == []


def test_falling_back_in_the_middle_of_a_block_changes_no_count(memq, program):
    binary = program("../cases/undefined/clean_copies_and_containers.cpp", "-O2")
    plain, checked = (memq.profile(binary, options=options) for options in ([], [ERRORS]))
    for query in [
        """SELECT function, line, sum(instructions), sum(reads), sum(writes) FROM lines
           WHERE file LIKE '%clean_copies%' OR file LIKE '%/bits/%' GROUP BY 1, 2""",
        "SELECT name, calls, instructions, reads, writes FROM functions WHERE module LIKE '%clean%'",
    ]:
        assert memq.rows(checked, query) == memq.rows(plain, query) != []
