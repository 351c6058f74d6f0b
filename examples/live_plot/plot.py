# Plots a running program's heap by the lines that allocated it. Each `# %%` starts a notebook's cell.
#
#     python3 plot.py PID

# %% Connect.
import sqlite3
import subprocess
import sys
import time

import pandas  # type: ignore[import]

tools = subprocess.check_output(["memq", "--tool-dir"], text=True).strip()
db = sqlite3.connect(":memory:")
db.enable_load_extension(True)
db.load_extension(f"{tools}/sqlite/memq")
[pid] = db.execute("SELECT memq_connect(?)", [sys.argv[1]]).fetchone()
print(f"following {pid} until it ends, or until Ctrl-C", flush=True)

# %% Keep samples in a table of your own. Each statement sees one instant of the program.
db.execute("CREATE TABLE samples (second REAL, place TEXT, bytes INTEGER)")
start = time.monotonic()
try:
    while True:
        db.execute("""INSERT INTO samples SELECT ?, place(function, file, line), sum(live_bytes)
                      FROM sites WHERE kind = 'heap' GROUP BY 2""", [time.monotonic() - start])
        time.sleep(0.1)
except (sqlite3.OperationalError, KeyboardInterrupt) as end:
    print(end)

# %% Plot the four places that held most, and the rest as one.
samples = pandas.read_sql("SELECT second, place, bytes / 1048576.0 AS MiB FROM samples", db)
largest = samples.groupby("place").MiB.max().nlargest(4)
samples["place"] = samples.place.where(samples.place.isin(largest.index), "elsewhere")
heap = samples.pivot_table(index="second", columns="place", values="MiB", aggfunc="sum", fill_value=0)
heap = heap.rename(columns=" {}".format)  # Matplotlib hides a label that starts with an underscore.
axes = heap.plot.area(ylabel="live heap, MiB", figsize=(7, 3), linewidth=0, legend=False)
axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
axes.figure.savefig("heap.png", bbox_inches="tight")
print(largest.round(1).to_string())
