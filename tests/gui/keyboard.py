"""Working a dialog by keyboard."""

from benchmarks.driving import dialog


def tab_to(window, keys, widget):
    for _ in range(25):
        if dialog(window).focusWidget() is widget:
            return
        keys(window, "\t")
    raise AssertionError("Tab does not reach it")
