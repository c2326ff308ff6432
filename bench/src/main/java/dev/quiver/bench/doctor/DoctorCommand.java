package dev.quiver.bench.doctor;

import dev.quiver.SettingsException;
import dev.quiver.bench.cli.OutputOptions;
import dev.quiver.bench.measure.Peer;
import dev.quiver.bench.report.Column;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Row;
import dev.quiver.bench.report.Unit;
import dev.quiver.internal.os.ProcFiles;
import dev.quiver.internal.os.SystemMemory;
import dev.quiver.internal.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code quiver doctor}. It changes nothing, and exits with 0 whatever it finds, since Arena runs anywhere. */
@Command(name = "doctor", description = "Show what this machine and JVM allow, and how to fix what they don't.")
public final class DoctorCommand implements Callable<Integer> {
    @Mixin
    private OutputOptions output;

    @Override
    public Integer call() throws IOException {
        output.emit(report(examine()));
        return 0;
    }

    private static List<Finding> examine() {
        int jdk = Runtime.version().feature();
        List<Finding> findings = new ArrayList<>(List.of(
                Checks.jdk(jdk, Runtime.version() + ", " + System.getProperty("java.vm.name")),
                Checks.flags(jdk, ManagementFactory.getRuntimeMXBean().getInputArguments()),
                Checks.settings(Settings::fromEnvironment),
                Checks.hugePageMode(ProcFiles.transparentHugePageMode(), ProcFiles.transparentHugePagesOffForProcess()),
                Checks.hugetlb(ProcFiles.meminfo("HugePages_Total"), ProcFiles.meminfo("HugePages_Free")),
                Checks.container(
                        ProcFiles.containerLimitBytes(), Runtime.getRuntime().maxMemory(), poolLimitBytes()),
                Checks.numa(numaNodes())));
        for (Peer peer : Peer.LIBRARIES) {
            findings.add(Checks.peer(peer, peer.library()));
        }
        findings.add(TrialMapping.run(SystemMemory.ofThisMachine(), ProcFiles.transparentHugePageBytes()));
        return findings;
    }

    private static long poolLimitBytes() {
        try {
            return Settings.fromEnvironment().limitBytes();
        } catch (SettingsException e) {
            // The settings have a finding of their own.
            return Settings.DEFAULTS.limitBytes();
        }
    }

    private static long numaNodes() {
        String[] nodes = new File("/sys/devices/system/node").list((folder, name) -> name.matches("node\\d+"));
        return nodes == null ? 0 : nodes.length;
    }

    private static Report report(List<Finding> findings) {
        Report.Builder report = Report.builder("doctor", "This machine and JVM")
                .columns(
                        Column.key("check", "Check"),
                        Column.of("status", "Status", Unit.TEXT),
                        Column.of("found", "Found", Unit.TEXT));
        for (Finding finding : findings) {
            Row row = new Row()
                    .put("check", finding.check())
                    .put("status", finding.status().name().toLowerCase(Locale.ROOT))
                    .put("found", finding.seen());
            String fix = finding.fix();
            if (fix != null) {
                row.put("fix", fix);
                report.conclude(finding.check() + ": " + fix);
            }
            report.row(row);
        }
        long problems = findings.stream()
                .filter(finding -> finding.status() == Finding.Status.PROBLEM)
                .count();
        return report.conclude(problems == 0 ? "No problems found." : "Problems found: " + problems + ".")
                .build();
    }
}
