"""What the manual measures. Each section returns its blocks, by the names of their marks in the pages."""

import random
import statistics
import subprocess

from draw import chart, field, figure, mib, table, worded
from measure import ROOT, SAVED, estimate

FAST = "Arena:fast=all"
JOBS = {"read": "Read a file", "stream": "Read a stream", "build": "Build vectors", "write": "Write a file"}
JOBS["flight"] = "Flight"
AGENT = ["-javaagent:agent/target/quiver-agent.jar", "-Darrow.allocation.manager.type=Arena"]
TABLES = {
    "orders": "A million orders",
    "few-orders": "65,536 orders",
    "binaries": "140,000 binaries of 1 KiB",
    "columns": "256 columns of 13,000 × 100 bytes",
}
TUNED_JEMALLOC = [
    "env",
    "LD_PRELOAD=libjemalloc.so.2",
    "MALLOC_CONF=background_thread:true,metadata_thp:auto,dirty_decay_ms:5000,muzzy_decay_ms:0,thp:always"
    ",oversize_threshold:0",
]


def at(rows, **fields):
    """The first row with those fields; empty where there is none."""
    return next((row for row in rows if fields.items() <= row.items()), {})


def each(rows, key):
    return list(dict.fromkeys(row[key] for row in rows))


def named(result, name):
    return at(result["tables"], name=name)["rows"]


def forks(metric):
    """The mean of each fork of a JMH metric."""
    return [statistics.mean(fork) for fork in metric["rawData"]]


def jobs(bench):
    result = bench.quiver("compare --job all --forks 8")
    rows, facts = result["results"], result["environment"]
    names = each(rows, "allocator")

    def cell(job, name):
        return at(rows, job=job, allocator=name)

    def rival(job):
        rivals = [row for row in rows if row["job"] == job and row["allocator"].endswith(("Tuned", "tcmalloc"))]
        return max(rivals, key=lambda row: row["gbps"])

    def headline(job):
        best = rival(job)
        speeds = [field(cell(job, name), "gbps") for name in ("Netty", "Arena", FAST, "pyarrow")]
        return [JOBS[job], speeds[0], f"{field(best, 'gbps')} ({best['allocator'].removesuffix('Tuned')})", *speeds[1:]]

    panels = {title: [cell(job, "Netty"), rival(job), cell(job, FAST)] for job, title in JOBS.items()}
    chart(ROOT / "docs/jobs.png", panels, ["Stock Arrow", "Best tuned rival", "Quiver: Arena with fast paths"])
    speed = [[name, *(field(cell(job, name), "gbps") for job in JOBS)] for name in names]
    memory = [
        [name, *(mib(cell(job, name), "peakResidentBytes") for job in JOBS)]
        + [mib(cell("read", name), "restingResidentBytes")]
        for name in names
    ]
    return {
        "machine": f"{facts['cores']} cores of an {facts['cpu']}, {facts['memoryBytes'] / 2**30:.0f} GiB, "
        f"{facts['os'].split('-')[0]}, transparent huge pages on {facts['transparentHugePages']}, "
        f"JDK {facts['jdk'].split('+')[0]}, Arrow {facts['arrow']}.",
        "headline": table(
            ["Job", "Stock Arrow", "Best tuned rival", "Arena", "Arena, fast paths", "pyarrow"], map(headline, JOBS)
        ),
        "jobs": bench.method()
        + table(["Gbps", *JOBS], speed)
        + "\n\n"
        + table(["Peak resident MiB", *JOBS, "Once idle, after read"], memory),
    }


def write_orders(file, count=1_000_000):
    import pyarrow as pa
    import pyarrow.feather

    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(3, 10))) for _ in range(2000)]
    columns = {
        "id": range(count),
        "quantity": pa.array(rng.choices(range(100), k=count), pa.int32()),
        "price": [cents / 100 for cents in rng.choices(range(100_000), k=count)],
        "city": rng.choices(words[:50], k=count),
        "note": [" ".join(rng.choices(words, k=12)) for _ in range(count)],
    }
    pa.feather.write_feather(pa.table(columns), file)


def lz4(bench):
    file = SAVED / "orders.feather"
    write_orders(file)
    command = f"compare {file.relative_to(ROOT)} --allocators Netty,Arena,{FAST},pyarrow --forks 4"
    read, write = (bench.quiver(command + job)["results"] for job in ("", " --job write --codec lz4"))
    rows = [
        [row["allocator"], field(row, "gbps"), field(at(write, allocator=row["allocator"]), "gbps")] for row in read
    ]
    return {"lz4": bench.method() + table(["Gbps", "Read", "Write"], rows)}


def select(bench):
    import pyarrow as pa
    import pyarrow.feather

    rng, rows = random.Random(1), []
    wide = pa.table({f"c{column}": rng.choices(range(100_000), k=1_000_000) for column in range(40)})
    for codec in ("uncompressed", "lz4", "zstd"):
        file = SAVED / f"wide-{codec}.feather"
        pa.feather.write_feather(wide, file, compression=codec)
        flags = "--select c3,c17 --source file --deserializer quiver --allocators Arena,map,pyarrow --forks 4"
        results = bench.quiver(f"compare {file.relative_to(ROOT)} {flags}")["results"]
        rows.append([codec, *(field(row, "gbps") for row in results)])
    return {"select": bench.method() + table(["Gbps", "open, on Arena", "map", "pyarrow"], rows)}


def by_size(rows):
    sizes = sorted(each(rows, "batchBytes"))
    labels = [f"{size / 2**20:.0f} MiB" if size > 2**19 else f"{size / 2**10:.0f} KiB" for size in sizes]
    return labels, {
        name: [at(rows, allocator=name, batchBytes=size) for size in sizes] for name in each(rows, "allocator")
    }


def sweep(bench):
    names = "Netty,Unsafe,glibcTuned,Arena,map"
    result = bench.quiver(f"sweep --batch-size 64k,1m,10m,30m,100m --allocators {names} --forks 4")
    labels, series = by_size(result["results"])
    rows = [[name, *(field(row, "gbps") for row in rows)] for name, rows in series.items()]
    return {"sweep": bench.method() + table(["Gbps", *labels], rows)}


def flight(bench):
    effort = "--forks 3 --warmup 22s --time 1s"
    result = bench.quiver(f"sweep --job flight --batch-size 1m,8m,64m --allocators Netty,{FAST} {effort}")
    labels, series = by_size(result["results"])
    rows = [
        [label, name, field(row, "doGetGbps"), field(row, "doPutGbps"), mib(row, "peakResidentBytes")]
        for index, label in enumerate(labels)
        for name, row in ((name, rows[index]) for name, rows in series.items())
    ]
    return {"flight": bench.method() + table(["Batch", "Row", "DoGet", "DoPut", "Client's peak, MiB"], rows, 2)}


def beside_unsafe(rows, cells):
    return [
        [case, *(cell(at(rows, case=case, allocator=name)) for cell in cells for name in ("Unsafe", "Arena"))]
        for case in each(rows, "case")
    ]


def memory(bench):
    names = ("Netty", "Unsafe", "Arena")
    rows = bench.quiver(f"replay --pattern all --allocators {','.join(names)} --forks 3")["results"]

    def cell(row):
        return f"{mib(row, 'peakResidentBytes')} / {mib(row, 'restingResidentBytes')}"

    lines = [
        [f"`{pattern}`", *(cell(at(rows, pattern=pattern, allocator=name)) for name in names)]
        for pattern in each(rows, "pattern")
    ]
    return {"memory": bench.method() + table(["MiB at the peak / once idle", *names], lines)}


def stalls(bench):
    result = bench.quiver("study allocation --parts stalls --forks 10 --warmup 1500ms --time 3s", newer_jdk=True)
    waits = named(result, "stalls")
    rows = beside_unsafe(waits, [lambda row: field(row, "nanos", 1e3)])
    for row in rows:
        arena = at(waits, case=row[0], allocator="Arena")
        row += [field(arena, "vsUnsafe", unit="×"), f"{arena['vsUnsafe'] + arena['vsUnsafeError']:.1f}×"]
    jdk = result["environment"]["jdk"].split(".")[0]
    head = [f"Wait in µs, on JDK {jdk}", "Unsafe", "Arena", "Ratio", "At most"]
    return {"stalls": bench.method() + table(head, rows)}


def cost(bench):
    result = bench.quiver("study allocation --parts cost --sizes 1k,64k,8m --threads 1 --forks 7")
    rows = [[row["case"], field(row, "nanos"), field(row, "ratio", unit="×")] for row in result["results"]]
    return {"cost": bench.method() + table(["Case", "Arena, ns a buffer", "Against the floor"], rows)}


def studies(bench):
    names = ["page-faults", "batch-footprint", "column-reads", "pool-vs-native", "tls-server", "rocksdb"]
    flags = {"pool-vs-native": " --touch untouched --allocators allocateDirect,ByteBufferPool --forks 5"}
    flags["rocksdb"] = " --operations get"
    flags["column-reads"] = " --forks 4"
    results = {name: bench.quiver("study " + name + flags.get(name, "")) for name in [*names, "object-footprint"]}
    findings = [
        ["" if index else f"`{name}`", row["claim"], worded(row["published"]), worded(row["measured"]), row["verdict"]]
        for name, result in results.items()
        for index, row in enumerate(named(result, "findings"))
    ]
    faults = [
        [row["allocator"], *(field(row, key) for key in ("gbps", "faultsPerGib", "coldGbps", "coldFaultsPerGib"))]
        for row in results["page-faults"]["results"]
        if row["threads"] == 1
    ]
    reads = results["column-reads"]["results"]
    steps = [
        [step, *(field(at(reads, step=step, nulls=nulls), "nanosPerValue") for nulls in ("none", "one"))]
        for step in each(reads, "step")
    ]
    kept = results["object-footprint"]["results"]
    weights = [
        [name, *(field(at(kept, allocator=name, shape=shape), "heapBytes") for shape in each(kept, "shape"))]
        + [field(at(kept, allocator=name, shape="buffer"), "residentBytes", 1024)]
        for name in each(kept, "allocator")
    ]
    heap = ["Heap bytes: buffer", "Batch", "Batch stored without bitmaps", "Resident KiB: buffer"]
    return {
        "findings": bench.method() + table(["Study", "Finding", "Published", "Here", "Verdict"], findings, 5),
        "page-faults": table(["Allocator", "Gbps", "Faults/GiB", "Cold Gbps", "Cold faults/GiB"], faults),
        "column-reads": table(["Nanoseconds a value", "No nulls", "One null"], steps),
        "object-footprint": table(["Allocator", *heap], weights),
    }


def tracing(bench):
    runs = bench.jmh("PairedTraceCost -p trace=leaks,profile,record -f 3")

    def ratio(run):
        plain, traced = (forks(run["secondaryMetrics"][name]) for name in ("plainMillis", "tracedMillis"))
        mean, error = estimate([after / before for before, after in zip(plain, traced)])
        return f"{mean:.2f} ± {error:.2f}×"

    rows = [
        [f"`{trace}`", *(ratio(run) for run in runs if run["params"]["trace"] == trace)]
        for trace in each([run["params"] for run in runs], "trace")
    ]
    return {"tracing": bench.method() + table(["Time against none", "Allocate and free 1 KiB", "Read a batch"], rows)}


def guard(bench):
    loop = "trace.TraceCostBenchmark.allocateAndFree -wi 6 -f 4"
    agent = '"-javaagent:agent/target/quiver-agent.jar -Darrow.allocation.manager.type=Guard"'
    cases = {
        "Netty in Arrow's debug mode": "-p allocator=Netty -p trace=arrow-debug",
        "Guard": "-p allocator=Guard -p trace=none",
        "Guard under the agent": f"-p allocator=Guard -p trace=leaks -jvmArgsPrepend {agent}",
    }
    rows = [
        [name, figure(*estimate([nanos / 1e3 for nanos in forks(bench.jmh(f"{loop} {flags}")[0]["primaryMetric"])]))]
        for name, flags in cases.items()
    ]
    return {"guard": bench.method() + table(["Allocating and freeing 1 KiB", "µs"], rows)}


def attach(bench):
    def speed(run, name):
        return "{:.0f} ± {:.0f}%".format(*estimate([100 - slower for slower in forks(run["secondaryMetrics"][name])]))

    rows = [
        [{"allocate": "Allocate and free 1 KiB", "read": "Read 1 MB batches"}[run["params"]["work"]]]
        + [speed(run, name) for name in ("percentSlower", "percentSlowerInAll")]
        for run in bench.jmh("AttachCost -f 5")
    ]
    return {"attach": bench.method() + table(["Speed against unwatched", "Once settled", "Over the whole"], rows)}


def compiled(*names):
    """The start of a command that runs those programs of the agent's tests."""
    jar = "bench/target/quiver.jar"
    programs = [str(ROOT / "agent/src/test/java/program" / f"{name}.java") for name in names]
    subprocess.run(["javac", "-proc:none", "-cp", jar, "-d", SAVED, *programs], cwd=ROOT, check=True)
    return ["java", "--add-opens=java.base/java.nio=ALL-UNNAMED", "-cp", f"{SAVED}:{jar}"]


def growth(bench):
    java = compiled("Tables")
    unsafe = [*java, "-Darrow.allocation.manager.type=Unsafe", "program.Tables"]
    arena = [*java, *AGENT, "program.Tables"]
    speeds, sizes = [], []
    for name, title in TABLES.items():
        commands = [[*start, name, "8"] for start in (unsafe, [*TUNED_JEMALLOC, *unsafe], arena)]
        rows = bench.answers([*commands, [*commands[-1], "presized"]], 4)

        def cells(key, rows=rows):
            return [figure(*estimate([run[key] for run in row])) for row in rows]

        def ratio(key, rival, rows=rows):
            return figure(*estimate([ours[key] / its[key] for ours, its in zip(rows[2], rows[rival])]), "×", 2)

        speeds.append([title, *cells("mbps"), ratio("mbps", 1)])
        sizes.append([title, *cells("peakMib")[:3], ratio("peakMib", 0), ratio("coldMillis", 0)])
    bench.method()
    names = ["Unsafe", "Tuned jemalloc", "Arena"]
    return {
        "growth": table(["MB/s, warm", *names, "Arena, presized", "Against jemalloc"], speeds)
        + "\n\n"
        + table(["Peak resident MiB", *names, "Against Unsafe", "The first round's time, against Unsafe"], sizes)
    }


def gain(stock, fast):
    """Of two rows of a program's comparison."""
    ratios = [slow / quick for slow, quick in zip(stock["wallSecondsForks"], fast["wallSecondsForks"])]
    return figure(*estimate(ratios), "×", 2)


def advise(bench):
    jar, program = "bench/target/quiver.jar", "bench/src/test/java/dev/quiver/bench/users/Chores.java"
    folder = SAVED.relative_to(ROOT)
    subprocess.run(["javac", "-proc:none", "-cp", jar, "-d", SAVED, program], cwd=ROOT, check=True)
    write_orders(SAVED / "lz4.arrow", 20_000)
    java = f"java --add-opens=java.base/java.nio=ALL-UNNAMED -cp {folder}:{jar}"
    rows = []
    for job, rounds in {
        "read": 50,
        "stream": 40,
        "build": 30,
        "write": 200,
        "flight": 20,
        "lz4": 6,
        "compute": 10,
    }.items():
        command = f"dev.quiver.bench.users.Chores {job} {folder} {rounds}"
        compared = bench.quiver(f"compare --allocators Netty,{FAST} --forks 4 -- {java} {command}")["results"]
        advice = bench.quiver(f"advise -- {java} -Darrow.allocation.manager.type=Netty {command}")
        causes = ", ".join(f"{row['cause']} {row['share']:.0%}" for row in advice["results"][:2] if row["share"] > 0.03)
        rows.append([job, causes or "none", f"{advice['input']['mostGain']:.2f}×", gain(*compared)])
    bench.method()
    return {"advise": table(["Job", "Largest causes", "At most", "Measured"], rows)}


def others(bench):
    subprocess.run(["mvn", "-q", "-Pconsumers", "package", "-DskipTests", "-DskipITs"], cwd=ROOT, check=True)
    spark = "python3 consumers/spark/to_arrow.py"
    iceberg = (
        "java -cp 'consumers/iceberg/target/classes:consumers/iceberg/target/jars/*' dev.quiver.consumers.iceberg.Scan"
    )
    programs = {
        "PySpark 4.3, `toArrow` of 3 million rows": f"{spark} 3000000 none",
        "The same with LZ4, 100,000 rows": f"{spark} 100000 lz4",
        "Iceberg 1.11, ten scans of 3 million rows": f"{iceberg} target/figures/iceberg 3000000 10",
    }
    rows = []
    for title, command in programs.items():
        stock, fast = bench.quiver(f"compare --allocators Netty,{FAST} --forks 3 -- {command}")["results"]
        peaks = " / ".join(mib(row, "peakResidentBytes") for row in (stock, fast))
        rows.append([title, field(stock, "wallSeconds"), field(fast, "wallSeconds"), gain(stock, fast), peaks])
    return {"others": bench.method() + table(["Seconds", "Stock", "Quiver", "Gain", "Peak MiB of each"], rows)}


def echo(bench):
    results = bench.quiver("study netty-echo --forks 6 --warmup 2500ms --time 700ms")["results"]
    rows = []
    for size in dict.fromkeys(row["messageBytes"] for row in results):
        pooled, adaptive, arena = (row for row in results if row["messageBytes"] == size)
        name = f"{size >> 20} MiB" if size >> 20 else f"{size >> 10} KiB"
        speeds = [field(row, "messagesPerSecond") for row in (pooled, adaptive, arena)]
        peaks = " / ".join(mib(row, "peakResidentBytes") for row in (pooled, adaptive, arena))
        rows.append([name, *speeds, field(arena, "ratioToBestNetty", unit="×"), peaks])
    head = ["Messages a second", "Netty pooled", "Netty adaptive", "Arena", "Against the better", "Peak MiB of each"]
    return {"echo": bench.method() + table(head, rows)}


def start(bench):
    stock = compiled("Probe", "Host")
    cases = {
        "One buffer, stock Netty": [*stock, "-Darrow.allocation.manager.type=Netty", "program.Probe"],
        "One buffer, stock Unsafe": [*stock, "-Darrow.allocation.manager.type=Unsafe", "program.Probe"],
        "One buffer, the agent and Arena": [*stock, *AGENT, "program.Probe"],
        "No Arrow": [*stock, "program.Host"],
        "No Arrow, the agent": [*stock, *AGENT, "program.Host"],
    }
    times = bench.wall_millis(list(cases.values()), 15)
    bench.method()
    return {
        "start": table(["A JVM's whole run", "ms"], [[name, figure(*estimate(t))] for name, t in zip(cases, times)])
    }


SECTIONS = {
    section.__name__: section
    for section in (
        jobs,
        others,
        lz4,
        select,
        growth,
        memory,
        stalls,
        advise,
        attach,
        guard,
        tracing,
        start,
        sweep,
        cost,
        studies,
        echo,
        flight,
    )
}
