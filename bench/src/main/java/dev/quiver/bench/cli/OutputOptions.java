package dev.quiver.bench.cli;

import dev.quiver.bench.measure.Progress;
import dev.quiver.bench.report.BadInputException;
import dev.quiver.bench.report.Format;
import dev.quiver.bench.report.Html;
import dev.quiver.bench.report.Report;
import dev.quiver.bench.report.Secrets;
import dev.quiver.bench.report.Text;
import dev.quiver.internal.io.FileKinds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code --format} and {@code --html} options, and the printing that they govern. */
public final class OutputOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Mixin
    private FormatOption format;

    private @Nullable Path html;

    /** Checked now, and not after minutes of measuring. */
    @Option(names = "--html", paramLabel = "FILE", description = "Also write one self-contained page with charts.")
    void html(Path file) {
        Path folder = file.toAbsolutePath().resolveSibling("");
        if (Files.isDirectory(file)) {
            throw new ParameterException(spec.commandLine(), "--html " + file + " is a folder. Name a file.");
        }
        if (!Files.isDirectory(folder)
                || (Files.exists(file) && !Files.isWritable(file))
                || (!Files.isWritable(folder) && (!Files.exists(file) || Files.isRegularFile(file)))) {
            throw new ParameterException(
                    spec.commandLine(),
                    "--html " + file + " cannot be written. Name a file in a folder that exists and is writable.");
        }
        if (!mayReplace(file)) {
            throw new ParameterException(
                    spec.commandLine(),
                    "--html " + file + " would overwrite a file that is not an HTML page. Name another file.");
        }
        html = file;
    }

    public Format format() {
        return format.get();
    }

    public boolean writesPage() {
        return html != null;
    }

    /** Prints the report, and writes the page if one was asked for. A new report gets this command line. */
    public void emit(Report report) throws IOException {
        List<String> args = spec.root().commandLine().getParseResult().originalArgs();
        String command = "./quiver " + new Secrets(args).command();
        format().print(report.signed(command, /* forPage= */ false), System.out);
        if (html != null) {
            try {
                Html.write(report.signed(command, /* forPage= */ true), html);
            } catch (IOException e) {
                throw new BadInputException("--html " + html + " was not written (" + Text.firstLine(e)
                        + "). Any earlier page is as it was.");
            }
            Progress.say("Wrote " + html);
        }
    }

    private static boolean mayReplace(Path file) {
        try {
            return FileKinds.isEmptyOrStartsAs(file, "(<!--.*?-->\\s*)*<(!doctype\\s+)?html")
                    || (file.toRealPath().toString().matches("(?is).*\\.html?") && FileKinds.isEmptyOrText(file));
        } catch (IOException e) {
            return false;
        }
    }
}
