"""Runs the commands, and keeps what they answer in target/figures."""

import hashlib
import json
import os
import pathlib
import shlex
import statistics
import subprocess
import sys
import time

ROOT = pathlib.Path(__file__).resolve().parents[2]
SAVED = ROOT / "target/figures"

# Student's t at 95%, by the number of values.
T95 = {3: 4.303, 4: 3.182, 5: 2.776, 6: 2.571, 15: 2.145}


def estimate(values):
    """The mean and half its 95% interval, as the commands give them."""
    return statistics.mean(values), T95[len(values)] * statistics.stdev(values) / len(values) ** 0.5


class Bench:
    def __init__(self, keep, jdk21):
        self.keep = keep
        self.jdk21 = jdk21
        self.commands = []
        SAVED.mkdir(parents=True, exist_ok=True)

    def quiver(self, arguments, newer_jdk=False):
        """The saved result of that command. One that failed, or ran on a busy machine, ends the script."""

        def run(file):
            home = {"JAVA_HOME": self.jdk21} if newer_jdk else {}
            own, dashes, program = arguments.partition(" -- ")
            command = ["./quiver", *shlex.split(f"{own} --format json{dashes}{program}")]
            text = subprocess.check_output(command, cwd=ROOT, env=os.environ | home, text=True)
            result = json.loads(text)
            failures = [row["error"] for row in result["results"] if row.get("error")]
            if failures or result["environment"].get("busy"):
                sys.exit(f"./quiver {arguments}: {failures or 'the machine was busy'}")
            file.write_text(text)

        return self.saved("./quiver " + arguments, run)

    def jmh(self, arguments):
        def run(file):
            command = ["./quiver", "jmh", *shlex.split(arguments), "-foe", "true", "-rf", "json", "-rff", file]
            subprocess.run(command, cwd=ROOT, check=True, stdout=sys.stderr)

        return self.saved("./quiver jmh " + arguments, run)

    def wall_millis(self, commands, runs):
        """The times of each command, which take turns."""

        def once(command):
            start = time.perf_counter()
            subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
            return 1000 * (time.perf_counter() - start)

        def run(file):
            rounds = [[once(command) for command in commands] for _ in range(runs + 1)]
            file.write_text(json.dumps(list(zip(*rounds[1:]))))

        return self.saved(repr((commands, runs)), run)

    def answers(self, commands, runs):
        """The line of JSON that each command prints, for each run. They take turns."""

        def run(file):
            rounds = [
                [
                    json.loads(subprocess.check_output(command, cwd=ROOT, stderr=subprocess.DEVNULL))
                    for command in commands
                ]
                for _ in range(runs)
            ]
            file.write_text(json.dumps(list(zip(*rounds))))

        return self.saved(repr((commands, runs)), run)

    def method(self):
        """The commands since the last call, as a block of the manual."""
        commands, self.commands = self.commands, []
        return "```\n" + "\n".join(commands) + "\n```\n\n"

    def saved(self, command, run):
        file = SAVED / (hashlib.sha256(command.encode()).hexdigest()[:16] + ".json")
        if not (self.keep and file.exists() and file.stat().st_size):
            print(time.strftime("%T"), command, file=sys.stderr, flush=True)
            run(file)
        self.commands.append(command)
        return json.loads(file.read_text())
