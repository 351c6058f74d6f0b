"""A server that renders pages and caches them. Each line of input is a number of requests to serve."""

import sys


class Site:
    def __init__(self) -> None:
        self.cache: dict[str, str] = {}

    def render(self, path: str) -> str:
        return "\n".join(f"<li>{path}: item {item}</li>" for item in range(20))

    def get(self, url: str) -> str:
        if url not in self.cache:
            self.cache[url] = self.render(url.partition("?")[0])
        return self.cache[url]


site = Site()
served = 0
for line in sys.stdin:
    for _ in range(int(line)):
        site.get(f"/shop/{served % 10}?visitor={served}")
        served += 1
    print(f"served {served} requests so far", flush=True)
