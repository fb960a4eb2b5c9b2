from plugins.module_utils.cli import calibrate

# From llama-server b9222. Three tokens of the prompt were in the cache.
LOG = """\
prompt eval time =   21648.11 ms /  2172 tokens (    9.97 ms per token,   100.33 tokens per second)
       eval time =    5297.29 ms /    22 tokens (  240.79 ms per token,     4.15 tokens per second)
      total time =   26945.40 ms /  2194 tokens
6.38.446.392 I slot      release: id  0 | task 5 | stop processing: n_tokens = 2196, truncated = 0
"""


def test_a_prompt_is_what_the_slot_held_less_what_was_written():
    assert calibrate.prompt_sizes(LOG * 2) == [2175, 2175]


def test_the_advice_has_room_for_a_conversation_and_never_goes_under_the_assistants_floor():
    assert calibrate.advice(14000, 1000, 50, 0) == (40960, 420)
    assert calibrate.advice(14000, 100, 5, 64000) == (65536, 4440)
