package dev.quiver.agent;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Unchanged Flight programs on stock Arrow and with the fast path. */
class FlightAgainstStockIT {
    @ParameterizedTest
    @ValueSource(strings = {"netty", "shaded", "in-process"})
    @Tag("slow")
    void valuesStatusesAndWhatIsLeftAgree(String transport) throws Exception {
        Jvm stock = Jvm.stock(Jars.libraries(), "program.Calls", transport);
        Jvm fast = Jvm.run(
                FastPathsIT.command(Jars.libraries(), "Arena:fast=all:fill=poison", "program.Calls", transport));

        stock.printed("]false", "INVALID_ARGUMENT", "CANCELLED", "left ");
        // In one process, stock Arrow loses what a full allocator has refused.
        assertThat(fast.printed("left ").out()).isEqualTo(stock.out().replaceAll("left \\d+", "left 0"));
        assertThat(fast.announced()).singleElement().asString().endsWith("lz4, streams, flight");
    }

    /** Stock Arrow does not fit twice the first cap, nor the second. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "unread-streams    | 128 | {48 batches=32}",
                "small-beside-bulk | 48  | {300 batches=1, 5000 batches=1}",
                "refused-uploads   | 48  | {INVALID_ARGUMENT=20}"
            })
    @Tag("slow")
    void messagesThatPileUpFitTheCapAndLeaveNothing(String program, int capMib, String ends) throws Exception {
        String[] command = {"-Xmx" + capMib + "m", "program.Queues", program, Integer.toString(capMib / 2)};

        Jvm.run(FastPathsIT.command(Jars.libraries(), "Arena:fast=all", command))
                .printed(ends + ", then room: true");
    }

    @Test
    void underALimitThatIsTooSmallEachCallEndsAndSaysWhy() throws Exception {
        Jvm jvm = Jvm.run(FastPathsIT.command(
                Jars.libraries(), "Arena:fast=all:limit=16m", "program.Queues", "unread-streams", "8"));

        assertThat(jvm.printed("then room").out())
                .matches("\\{(48 batches=\\d+, )?at the limit=\\d+}, then room: true\\R");
    }
}
