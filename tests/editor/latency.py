"""Measures the time from an edit to its diagnostics, on a generated model of 2,000 lines with one header.

python3 tests/editor/latency.py target/release/racewalk
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from raw import RawServer, daemon

LINES = 2000
EDITS = 100
SECONDS_BETWEEN_KEYS = 0.05

HEADER = """\
#define SLOTS 4
#define NEXT(i) ((i + 1) % SLOTS)
mtype = { put, get, done }
typedef Ring { byte cell[SLOTS]; byte head, tail; bool closed }
inline push(ring, value) {
  d_step { ring.cell[ring.tail] = value; ring.tail = NEXT(ring.tail) }
}
"""

STAGE = """\
/* Stage @ of a pipeline. */
Ring ring@
chan link@ = [2] of { mtype, byte }
active proctype Stage@() {
  byte item, count
end:
  do
  :: link@?put, item ->
     push(ring@, item)
     count++
  :: link@?get, _ ->
     if
     :: ring@.head != ring@.tail -> ring@.head = NEXT(ring@.head)
     :: else -> printf("stage @ is empty after %d\\n", count)
     fi
  :: atomic { link@?done, item -> ring@.closed = true; break }
  od
  assert(ring@.head < SLOTS && ring@.tail < SLOTS)
}

"""


def model(last_line):
    stages = "".join(STAGE.replace("@", str(number)) for number in range(LINES // STAGE.count("\n")))
    return f'#include "ring.h"\n{stages}{last_line}\n'


def milliseconds(racewalk, folder, options):
    """Every second edit has an error. The others take longer, since the model is then lowered to its end."""
    uri, times = Path(folder, "pipeline.pml").as_uri(), []
    with RawServer(racewalk, *options) as server:
        server.ask("initialize", {"capabilities": {}})
        for version in range(EDITS + 1):
            errors = version % 2
            text = model(f"byte edit{version} = {'unknown' if errors else 0}")
            start = time.perf_counter()
            if version == 0:
                server.open(uri, text)
            else:
                server.change(uri, version, text)
            published = server.receive()["params"]
            times.append(1000 * (time.perf_counter() - start))
            if (published["version"], len(published["diagnostics"])) != (version, errors):
                sys.exit(f"edit {version} has the wrong diagnostics: {published}")
            time.sleep(SECONDS_BETWEEN_KEYS)
    return times


def report(name, times):
    first, edits = times[0], times[1:]
    median, high = statistics.median(edits), statistics.quantiles(edits, n=20)[-1]
    print(f"{name}: opening {first:.1f} ms; an edit: median {median:.1f}, 95% {high:.1f}, worst {max(edits):.1f} ms")


def main(racewalk):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ring.h").write_text(HEADER)
        print(f"{len(model('').splitlines())} lines, {EDITS} edits")
        report("alone", milliseconds(racewalk, folder, ["--server", "local"]))
        with daemon(racewalk, Path(folder, "data")) as options:
            report("against a daemon", milliseconds(racewalk, folder, options))


if __name__ == "__main__":
    main(*sys.argv[1:])
