package dev.quiver.bench.advise;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a sample's time went to. The first whose pattern is found in a stack under Arrow has it. */
enum Cause {
    PAGE_FAULTS("page faults", "(page_fault|handle_mm_fault|do_mem_abort)\\w*_\\[k]", ""),
    LZ4("LZ4", "compressors\\.lz", "lz4"),
    GROWTH("growth copies", "Vector\\.re[Aa]lloc\\w*;[^;]*ArrowBuf\\.setBytes", ""),
    ZEROING("zeroing", "ArrowBuf\\.setZero|\\.memory\\..*Unsafe\\.setMemory", ""),
    ALLOCATION("allocation", "BaseAllocator\\.buffer|BufferLedger\\.release", ""),
    STREAMS("stream copies", "Channels\\$(Read|Writ)ableByteChannelImpl", "streams"),
    /** The sockets' own time stays under the fast path. */
    FLIGHT(
            "Flight copies",
            "^(?!.*(Socket\\.(send|recv)|FileDescriptor\\.(read|write)|Dispatcher\\w*\\.(read|write)|[Ee]poll(\\.w|W)ait|[Ee]ventF[Dd]|Unsafe\\.(un)?park))(.*flight\\.(ArrowMessage|grpc\\.)|(?!.*\\.vector\\.).*io\\.(grpc|netty)\\.)",
            "flight"),
    BOUNDS_CHECKS("bounds checks", "ArrowBuf\\.(chk|checkIndex|checkBytes|ensure)", ""),
    REST("the rest", "", "");

    final String label;

    /** The one that removes it; empty for none. */
    final String fastPath;

    private final Pattern frames;

    Cause(String label, String frames, String fastPath) {
        this.label = label;
        this.frames = Pattern.compile(frames);
        this.fastPath = fastPath;
    }

    /** @param stack collapsed: outermost frame first, with semicolons */
    static Cause of(String stack) {
        return Stream.of(values())
                .filter(cause -> cause.frames.matcher(stack).find())
                .findFirst()
                .orElseThrow();
    }
}
