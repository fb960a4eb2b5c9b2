import pytest

from plugins.module_utils.adapters.alerts import Channel

DOWN = {"down": {"labels": {"alertname": "Down"}, "annotations": {"summary": "gpu1 is down."}}}


def test_an_alert_is_told_at_its_start_daily_and_at_its_end():
    told = []
    channel = Channel(lambda _status, text, _alerts: told.append(text))
    for now, firing in ((0, DOWN), (60, DOWN), (90000, DOWN), (90060, {}), (90120, {})):
        channel.update(firing, now)
    assert told == ["Alert: gpu1 is down.", "Alert: gpu1 is down.", "Resolved: gpu1 is down."]


def test_one_that_could_not_be_delivered_stays_due():
    told = []

    def send(status, _text, _alerts):
        told.append(status)
        if len(told) == 1:
            raise ConnectionError

    channel = Channel(send)
    with pytest.raises(ConnectionError):
        channel.update(DOWN, 0)
    channel.update(DOWN, 5)
    channel.update(DOWN, 10)
    assert told == ["firing", "firing"]
