package dev.quiver.bench.study.echo;

import dev.quiver.bench.job.batch.Figures;
import dev.quiver.bench.measure.Contender;
import dev.quiver.bench.measure.Effort;
import dev.quiver.bench.measure.Grid;
import dev.quiver.bench.measure.JmhTrial;
import dev.quiver.bench.measure.Knob;
import dev.quiver.bench.measure.Outcome;
import dev.quiver.bench.measure.Point;
import dev.quiver.bench.measure.Request;
import dev.quiver.bench.measure.Results;
import dev.quiver.bench.measure.Rounds;
import dev.quiver.bench.measure.WallRate;
import dev.quiver.bench.profiler.MemoryProfiler;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Chart;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Ratio;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.bench.study.buffers.BufferSource;
import dev.quiver.bench.study.common.Study;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.settings.Allocators;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Sets pools beside Netty's own two allocators, under one server. Nothing was published to set beside it. */
public final class EchoStudy extends Study {
    private static final Effort FULL = Effort.of(3, 3000, 2, 700);
    private static final Effort QUICK = Effort.of(1, 1500, 3, 200);
    private static final List<String> NETTYS = List.of(BufferSource.NETTY, EchoBenchmark.ADAPTIVE);

    /** A length, and a count at the end. */
    private static final int LEAST_MESSAGE_BYTES = 16;

    private static final Knob<Long> MESSAGE = Knob.size("--sizes", LEAST_MESSAGE_BYTES, 256 << 20)
            .named("messageBytes", "Message")
            .help("Of the messages. Default: 1k,64k,1m,8m,16m.");
    private static final Knob<Integer> CLIENTS =
            JmhTrial.THREADS.help("Clients, each with up to 64 connections and 8 MiB in flight. Default: 1.");
    private static final Column RATE = Column.higher("messagesPerSecond", "Messages/s", Unit.COUNT);
    private static final Column RATIO = Column.of("ratioToBestNetty", "vs Netty's better", Unit.RATIO);
    private static final Column FAULTS = Column.of("faultsPerSecond", "Faults/s", Unit.COUNT);

    public EchoStudy() {
        super(
                "netty-echo",
                "Does a Netty server answer faster on one of Quiver's pools than on its own?",
                "Beside any pool, --allocators takes Netty's " + String.join(" and ", NETTYS) + ".",
                List.of(MESSAGE, CLIENTS));
    }

    @Override
    protected void run(Request request, Rounds rounds, Report.Builder report) throws IOException, InterruptedException {
        List<String> allocators = request.allocators(
                Stream.concat(NETTYS.stream(), Stream.of(Contender.ARENA)).toList(), NETTYS);
        for (String name : allocators) {
            if (!NETTYS.contains(name) && Allocators.provider(Contender.of(name).base()) == null) {
                throw new BadInputException(name + " cannot serve Netty. Name a pool, or " + String.join(" or ", NETTYS)
                        + " with no settings.");
            }
        }
        Grid grid = Grid.UNIT
                .by(
                        MESSAGE,
                        request,
                        request.choose(
                                List.of(1L << 10, 64L << 10, 1L << 20, 8L << 20, 16L << 20),
                                List.of(1L << 10, 16L << 20)))
                .by(CLIENTS, request, List.of(1))
                .by(Contender.KNOB, allocators);
        for (Point point : grid.points()) {
            // The client's two, and the server's as it doubles.
            checkRoom(
                    5.0
                            * (double) point.get(MESSAGE)
                            * EchoBenchmark.connections(point.get(MESSAGE))
                            * point.get(CLIENTS),
                    ProcFiles.availableBytes(),
                    "memory",
                    "--sizes or --threads");
        }
        Results results = grid.measure(
                rounds,
                report,
                request.effort(FULL, QUICK).describe(report),
                point -> JmhTrial.of(EchoBenchmark.class, "echo", point)
                        .jvmFlags(EchoBenchmark.NO_ZEROING, EchoBenchmark.NO_LEAK_DETECTION),
                EchoStudy::figures);
        results.bySetting().values().forEach(EchoStudy::putRatios);
        report.columns(grid.columns())
                .columns(RATE, RATIO, FAULTS, Figures.PEAK_RESIDENT)
                .chart(Chart.bars("Against the better of Netty's two", Grid.CASE, RATIO.key())
                        .by(Contender.KNOB.key()))
                .note(
                        "The server gathers each message with Netty's frame decoder, and sends it back. The clients are in its process and in its peak. Netty does not zero its memory or look for leaks.");
    }

    private static Row figures(Outcome<Point> outcome) {
        return new Row()
                .put(RATE.key(), outcome.estimate(WallRate.PER_SECOND))
                .put(FAULTS.key(), outcome.mean(MemoryProfiler.FAULTS_PER_SECOND))
                .putRounded(Figures.PEAK_RESIDENT.key(), outcome.mean(MemoryProfiler.PEAK_RESIDENT));
    }

    private static void putRatios(List<Row> rows) {
        List<Row> measured =
                rows.stream().filter(row -> row.failure().isEmpty()).toList();
        measured.stream()
                .filter(row -> NETTYS.contains(row.text(Contender.KNOB.key())))
                .max(Comparator.comparingDouble(row -> row.number(RATE.key())))
                .ifPresent(best -> measured.stream()
                        .filter(row -> !row.equals(best))
                        .forEach(row -> row.put(
                                RATIO.key(), Ratio.paired(row, best, RATE.key()).estimate())));
    }
}
