"""The manual's pages, for the tests that hold them to the product."""

import re
import subprocess

from conftest import PATIENCE, ROOT

PAGES = {
    str(path.relative_to(ROOT)): path.read_text()
    for pattern in ("*.md", "docs/**/*.md", "examples/*/*.md")
    for path in sorted(ROOT.glob(pattern))
}
FENCED = re.compile(r"^```.*?^```\n", re.M | re.S)


def links(page):
    """The (path, anchor) of each link within the project."""
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCED.sub("", PAGES[page])):
        name, _, anchor = link.partition("#")
        yield (ROOT / page).parent / name if name else ROOT / page, anchor


def sh(command):
    """What a terminal would show of a command line that succeeds."""
    done = subprocess.run(command, shell=True, text=True, timeout=PATIENCE,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, f"{command}\n{done.stdout}"
    return done.stdout
