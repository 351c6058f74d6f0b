"""`memq top`, as tmux shows it."""

import lzma
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import PATIENCE, ROOT, edited, wait_until
from processes import server_of


class Terminal:
    """A tmux server of its own, whose one pane runs `memq top` and then says how that ended."""

    def __init__(self):
        self.socket = Path(os.environ["MEMQ_RUNTIME_DIR"]).with_suffix(".tmux")

    def tmux(self, *arguments, check=True):
        command = ["tmux", "-u", "-f/dev/null", "-S", self.socket, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=check, timeout=PATIENCE).stdout

    def start(self, *arguments, size=(120, 30), variables=()):
        top = ["env", "LC_ALL=C.UTF-8", *variables, "memq", "top", "--every=0.05", *map(str, arguments)]
        script = f"""trap : INT; before=$(stty -g); {shlex.join(top)}
                     echo status $? $(test $before = $(stty -g) && echo sane); cat"""
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c", script)

    def shows(self, pattern):
        """Wait until the screen matches, and return all of it."""
        screen = ""

        def matches():
            nonlocal screen
            screen = self.tmux("capture-pane", "-p")
            return re.search(pattern, screen, re.M) or re.search(r"^status \d", screen, re.M)

        try:
            wait_until(matches, pattern)
        finally:
            assert re.search(pattern, screen, re.M), f"{pattern}\n{screen}"
        return screen

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def quit(self, key="q", status=0):
        self.press(key)
        return self.shows(f"^status {status} sane")


@pytest.fixture
def terminal(memq):
    terminal = Terminal()
    yield terminal
    terminal.tmux("kill-server", check=False)
    terminal.socket.unlink(missing_ok=True)


def first_site(text):
    return rf"PLACE < CALLERS\n.*{text}"


@pytest.mark.parametrize("options, other", [([], "\n"), (["--native"], " +Resident")])
def test_a_program_from_its_growth_to_its_profile(memq, program, terminal, options, other):
    live = memq.start(program("habits.c"), options=options)
    assert live.read_line() == "ready"
    terminal.start()
    screen = terminal.shows(first_site(r"976.6 KiB +1 .* oversize \(habits.c:\d+\) < main$"))
    assert re.search(rf"habits  pid {live}, running.*\nHeap 1.3 MiB, peak 1.3 MiB{other}", screen)
    assert "█" in screen

    assert live.tell("") == "grown"
    terminal.press("g")
    terminal.shows(first_site(r" 97.7 KiB +100 +\+97.7 KiB .* checked_alloc .* < new_payload < grow"))
    terminal.press("Down", "Enter")
    screen = terminal.shows(r"^ +1.5 KiB +99  this site's own blocks, from list\n +16 B +1  list$")
    assert "100 heap allocations of 16 B by calloc" in screen
    assert re.search(r"2  grow \(habits.c:\d+\)\n +3  main", screen)
    terminal.press("Escape")
    terminal.shows(r"\*GROWTH")
    terminal.press("z", "Home")
    terminal.shows(first_site("oversize"))

    assert live.finish().returncode == 0
    terminal.press("r")
    terminal.shows(rf"pid {live}, exited(.*\n)*.*\*ALLOCS/S.*\n.* churn ")
    terminal.quit()


def test_the_rate_is_that_of_the_latest_sample(memq, live_habits, terminal):
    terminal.start("--sort=rate", live_habits)
    terminal.shows(first_site("oversize"))
    busy = re.compile(first_site(r"KiB +[\d,.]+ +[\d.]+ K?i?B  checked_alloc"))
    wait_until(lambda: live_habits.tell("") and busy.search(terminal.tmux("capture-pane", "-p")), "a rate")
    terminal.shows(first_site("oversize"))
    terminal.quit("C-c")


def test_a_paused_program_and_a_lost_server(memq, program, terminal):
    live = memq.start(program("habits.c"), options=["--pause-at=start"])
    terminal.start(live)
    terminal.shows(r", paused\nHeap 0 B(.*\n)* +No allocation has been recorded")
    terminal.press("Enter", "Down", "NPage")
    memq("shell", live, input=".resume\n")
    terminal.shows(r", running\n(.*\n)*.*\+976.6 KiB .* oversize")
    os.kill(server_of(live), signal.SIGKILL)
    assert "oversize" in terminal.shows("is gone, and did not save")
    assert "is gone" in terminal.quit(status=3)


def test_any_size_and_scrolling(memq, habits, terminal):
    terminal.start("--alloc-fn=checked_alloc", habits, size=(50, 7))
    terminal.shows(r"\*LIVE  PLACE.*\n +976.6 KiB  oversize \(habits.c:\d+\).*\n +293.0 KiB  new_payload")
    terminal.press(*["NPage"] * 9, "Up", "Down")
    assert "oversize" not in terminal.shows(r" 0 B  scribble .*\nq quit")
    terminal.press("Home", "Down", "Enter")
    terminal.shows(r"293.0 KiB +300  site.*, from list")
    terminal.press("NPage", "NPage")
    terminal.shows(r"4  main")
    for keys in ["Left"], ["Enter"], ["Left", "p"]:
        for size in (1, 1), (3, 2), (10, 40), (300, 3):
            terminal.resize(*size)
            terminal.press("Down", "PPage")
        terminal.press(*keys)
    terminal.resize(120, 30)
    terminal.shows(r"█\n0 .* s\n +SITE +LIVE +BLOCKS +GROWTH +ALLOCS/S +\*AT PEAK")
    terminal.quit()


@pytest.mark.parametrize("locale, name", [("C.UTF-8", "日本é"), ("C", r"\xe6\x97\xa5\xe6\x9c\xac\xc3\xa9")])
def test_names_stay_text(memq, habits, terminal, locale, name):
    hostile = "'%s%n' || char(27) || ']2;x' || char(7, 10, 155, 8238) || CAST(x'ff' AS TEXT) || '日本é'"
    profile = edited(habits, "hostile", f"""
        UPDATE process SET command = {hostile};
        UPDATE _places SET function = {hostile} WHERE function = 'oversize';
        UPDATE _places SET function = 'a' || printf('%.999c', 'w') || 'z' WHERE function = 'lose';
        UPDATE _leaks SET root = {hostile} WHERE size = 1000000""")
    shown = r"%s%n\x1b]2;x\x07\x0a\xc2\x9b\xe2\x80\xae\xff" + name
    terminal.start(profile, size=(180, 24), variables=[f"LC_ALL={locale}"])
    screen = terminal.shows(r" aw+\.\.\.w+z \(habits.c:\d+\)$")
    assert screen.count(shown) == 2
    assert screen.isascii() == ("#" in screen) == (locale == "C")
    terminal.press("Enter")
    assert terminal.shows(r"976.6 KiB +1  ").count(shown) == 4


def test_merged_and_released_profiles(memq, habits, terminal):
    memq("merge", "-o", "merged", habits, habits)
    terminal.start("merged")
    terminal.shows(r"merged, exited\nHeap 2.5 MiB\n.*\n.* 1.9 MiB +2 +oversize")
    terminal.press("Enter")
    terminal.shows(r"1.9 MiB +2  buffer$")
    rank = memq.value("merged", "SELECT count(*) FROM sites WHERE live_bytes > 2 * 7777")
    terminal.press("Left", *["Down"] * rank, "Enter")
    terminal.shows(r"15.2 KiB +2  nothing \(definite leak\)$")
    terminal.quit()
    samples = sorted(ROOT.glob("tests/formats/**/*.xz"))
    assert samples
    for sample in samples:
        Path("old").write_bytes(lzma.decompress(sample.read_bytes()))
        terminal.start("old")
        terminal.shows("PLACE < CALLERS")
        terminal.press("Enter", "q")
        terminal.shows("^status 0 sane")


def test_figures_that_are_estimates_say_so(memq, program, terminal):
    terminal.start(memq.profile(program("habits.c"), options=["--native", "--sample=4096"]))
    terminal.shows(r"^.*estimates.*\nq quit")
    terminal.press("Enter")
    terminal.shows(r"HELD BY\n  Unknown, since there was no leak scan.$")


def test_without_a_terminal_that_will_do(memq, habits, terminal):
    assert "top needs a terminal" in memq("top", habits, status=3).stderr
    assert "'0' is not a number of seconds" in memq("top", "--every=0", status=2).stderr
    assert "there are live, growth" in memq("top", "--sort=size", status=2).stderr
    for name in "dumb", "no-such":
        terminal.start(habits, variables=[f"TERM={name}"])
        terminal.shows(f"cannot draw on a terminal with TERM='{name}'.*\nstatus 3 sane")
    terminal.start()
    terminal.shows("no analysis is running.*\nstatus 3 sane")
