"""The Matmul library. tests/ascendc/matmul_cases.h explains its cases."""
import pytest

import test_ascendc
from test_ascendc import SOURCES, cases_in, each, outcome, run_ranks

address, build, run = test_ascendc.address, test_ascendc.build, test_ascendc.run

CUBE = cases_in(SOURCES / "matmul_cube.asc")
MIXED = cases_in(SOURCES / "matmul_mixed.asc")
RIGHT = (0, "right\n", "")


@each(CUBE + MIXED)
def test_a_product_is_right_and_silent(build, run, case):
    assert outcome(run(build(case.source), case.name, VNPU_CHECK="uninit")) == RIGHT


@each(MIXED)
@pytest.mark.parametrize("schedule", ["lazy", "random"])
def test_the_hand_over_holds_in_every_schedule(build, run, case, schedule):
    assert outcome(run(build(case.source), case.name, VNPU_SCHEDULE=schedule)) == RIGHT


@each(MIXED)
def test_the_cores_may_be_in_different_processes(vnpu, build, address, case):
    results = run_ranks(vnpu, address, 2, build(case.source), case.name)
    assert list(map(outcome, results)) == 2 * [RIGHT]


@each([case for case in MIXED if case.marks])
def test_a_mistake_is_reported_at_the_users_call(build, run, case):
    test_ascendc.test_a_broken_kernel_is_caught_at_its_lines(build, run, case)


@pytest.mark.parametrize("source, name", [("matmul_cube.asc", "halves"),
                                          ("matmul_mixed.asc", "tiles_into_ub")])
def test_the_a3_gives_the_same(build, run, source, name):
    assert outcome(run(build(SOURCES / source), name, VNPU_CHIP="a3")) == RIGHT


def test_a_plan_that_cannot_be_made_says_why(build, run):
    result = run(build(SOURCES / "matmul_cube.asc"), "fixed_base_block", "broken")
    assert result.stdout == ""
    assert "returns -1: a base block of 256 by 256 by 16 does not fit L0C" in result.stderr


@pytest.mark.parametrize("name, hint", [("quantisation", "needs SetQuantScalar or SetQuantVector"),
                                        ("sparse", "needs SetSparseIndex")])
def test_a_missing_call_is_named_and_making_it_cures(build, run, name, hint):
    program = build(SOURCES / "matmul_cube.asc")
    [finding] = run(program, name, "broken").report
    assert hint in finding["message"]
    assert outcome(run(program, name)) == RIGHT


def test_a_chip_without_these_instructions_is_named(build, run):
    result = run(build(SOURCES / "matmul_cube.asc"), "halves", VNPU_CHIP="950")
    assert "vnpu does not implement Matmul on chip 950" in result.stderr
