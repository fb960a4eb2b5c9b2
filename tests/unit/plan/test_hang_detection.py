from plugins.module_utils.plan.hang_detection import Observation, Watch, judge


def restarts(seconds, *, answers=lambda now: False, loading=lambda now: False, cores=0.0):
    watch, times = Watch(), []
    for now in range(10, seconds, 10):
        watch, hung = judge(watch, Observation(now, str(len(times)), answers(now), loading(now), now * cores), 90)
        times += [now] * hung
    return times


def test_a_hung_service_is_restarted_with_twice_the_wait_each_time_up_to_an_hour():
    times = restarts(14000)
    assert [b - a - 10 for a, b in zip([0, *times], times, strict=False)] == [90, 180, 360, 720, 1440, 2880, 3600, 3600]


def test_a_good_hour_ends_the_back_off():
    assert restarts(5200, answers=lambda now: 100 < now < 5000) == [100, 5090]


def test_one_answer_begins_the_wait_again():
    assert restarts(1000, answers=lambda now: now % 90 == 0) == []


def test_a_loading_model_is_left_alone():
    assert restarts(750, loading=lambda now: now < 600) == [690]


def test_a_busy_one_has_an_hour_more():
    assert restarts(4000, cores=0.5) == [3700]
