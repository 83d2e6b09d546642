from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from silversmith.workspace.jobs.turns import Demand, next_turn


def choose(queued, running=(), slots=3):
    chosen = next_turn(queued, running, slots=slots, budget=10)
    return chosen and chosen.job_id


def test_the_user_who_has_waited_longest_goes_first():
    assert choose([Demand(1, 1, True, 0, last_turn=9), Demand(2, 2, True, 0, last_turn=3)]) == 2


def test_the_user_with_fewer_running_goes_first():
    queued = [Demand(2, 1, True, 0, last_turn=1), Demand(3, 2, True, 0, last_turn=2)]
    assert choose(queued, [Demand(1, 1, True, 0)]) == 3


def test_batches_never_take_the_slots_of_other_jobs():
    running = [Demand(user, user, True, 0) for user in range(3)]
    assert choose([Demand(7, 5, True, 0), Demand(8, 0, False, 0)], running) == 8


def test_small_jobs_do_not_pass_one_that_waits_for_memory():
    assert choose([Demand(2, 2, True, 8), Demand(3, 3, True, 1)], [Demand(1, 1, True, 5)]) is None


def test_only_batches_wait_behind_a_job_that_waits_for_a_batch():
    running, large = [Demand(1, 1, True, 5)], Demand(2, 2, False, 8)
    assert choose([large, Demand(3, 3, False, 1)], running) == 3
    assert choose([large, Demand(3, 3, True, 1)], running) is None


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans(), st.integers(0, 10))), st.randoms())
def test_every_job_runs_and_no_limit_is_ever_passed(demands, random):
    queued = [Demand(number, *demand) for number, demand in enumerate(demands)]
    running = []
    while queued:
        if chosen := next_turn(queued, running, slots=3, budget=10):
            queued.remove(chosen)
            running.append(chosen)
        else:
            assert running
            running.remove(random.choice(running))
        assert sum(job.memory for job in running) <= 10
        assert max(Counter(job.batch for job in running).values(), default=0) <= 3
        assert max(Counter((job.user_id, job.batch) for job in running).values(), default=0) <= 2
