package dev.quiver.bench.advise;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProfileTest {
    private static final String READ =
            "[main tid=1];App.main;org.apache.arrow.vector.ipc.ArrowFileReader.loadNextBatch;";
    private static final String BUFFER = "org.apache.arrow.memory.BaseAllocator.buffer;";
    private static final String FAULT = "asm_exc_page_fault_[k];clear_page_erms_[k]";
    private static final Set<Cause> KNOWN = EnumSet.complementOf(EnumSet.of(Cause.REST));

    private final Profile profile = new Profile();

    @ParameterizedTest
    @CsvSource({
        "PAGE_FAULTS, " + BUFFER + FAULT,
        "ZEROING, " + BUFFER + "jdk.internal.misc.Unsafe.setMemory",
        "ALLOCATION, " + BUFFER + "malloc",
        "GROWTH, org.apache.arrow.vector.BaseFixedWidthVector.reAlloc;org.apache.arrow.memory.ArrowBuf.setBytes",
        "LZ4, org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream.read",
        "STREAMS, java.nio.channels.Channels$ReadableByteChannelImpl.read",
        "FLIGHT, org.apache.arrow.flight.ArrowMessage.frame",
        "BOUNDS_CHECKS, org.apache.arrow.memory.ArrowBuf.chk",
        "REST, org.apache.arrow.flight.ArrowMessage.asInputStream;sun.nio.ch.SocketDispatcher.writev",
        "REST, Foo.<clinit>;" + BUFFER + "malloc",
        "REST, sun.nio.ch.FileChannelImpl.read"
    })
    void eachStackHasItsCause(Cause cause, String frames) {
        profile.add(List.of(READ + frames + " 10"));

        assertThat(profile.share(cause)).isEqualTo(1);
    }

    @Test
    void faultsOutsideArrowAreNoGainAndTheJitDilutesNone() {
        profile.add(List.of(
                READ + FAULT + " 300",
                "[main tid=1];App.main;" + FAULT + " 100",
                "[C2 CompilerThre tid=2];CompileBroker::compiler_thread_loop 600"));

        assertThat(profile.share(Cause.PAGE_FAULTS)).isEqualTo(0.3);
        assertThat(profile.mostGain(KNOWN)).isEqualTo(4);
    }

    @Test
    void aBusyThreadBesideArrowsDilutesNoneEither() {
        profile.add(List.of(READ + FAULT + " 300", READ + "read 100", "[other tid=2];App.spin 400"));

        assertThat(profile.mostGain(KNOWN)).isEqualTo(4);
    }

    @Test
    void withoutKernelStacksTheFaultsComeOutOfArrowsSamplesAlone() {
        profile.add(List.of(READ + "read 100", "[main tid=1];App.main 300"));
        profile.assumeFaults(0.5);

        assertThat(profile.share(Cause.PAGE_FAULTS)).isEqualTo(0.25);
        assertThat(profile.share(Cause.REST)).isEqualTo(0.75);
    }
}
