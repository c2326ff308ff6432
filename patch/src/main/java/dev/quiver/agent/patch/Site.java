package dev.quiver.agent.patch;

import static dev.quiver.agent.patch.Feature.ALLOCATOR;
import static dev.quiver.agent.patch.Feature.FLIGHT;
import static dev.quiver.agent.patch.Feature.GROWTH;
import static dev.quiver.agent.patch.Feature.GUARD;
import static dev.quiver.agent.patch.Feature.IMPORTS;
import static dev.quiver.agent.patch.Feature.LZ4;
import static dev.quiver.agent.patch.Feature.OPENERS;
import static dev.quiver.agent.patch.Feature.SLOW_LZ4;
import static dev.quiver.agent.patch.Feature.STREAMS;
import static dev.quiver.agent.patch.Feature.TRACING;
import static dev.quiver.agent.patch.Feature.WATCH;
import static dev.quiver.agent.patch.Position.AFTER_CALL;
import static dev.quiver.agent.patch.Position.ALLOCATION;
import static dev.quiver.agent.patch.Position.ARGUMENT;
import static dev.quiver.agent.patch.Position.ENTRY;
import static dev.quiver.agent.patch.Position.FAILURE;
import static dev.quiver.agent.patch.Position.INSTEAD;
import static dev.quiver.agent.patch.Position.NONE;
import static dev.quiver.agent.patch.Position.RETURN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

/**
 * Every place at which the agent, {@code attach} or {@code LeakCheck} calls into Quiver from Arrow's code. A handler gets two operands,
 * each {@code this}, an argument by its number from 1, the result, or null.
 *
 * <p>A site that changes what a method does lists the {@link Body bodies} of Arrow 15 to 20 that it was written for,
 * and leaves any other alone. One that only looks on needs no more than its position.
 */
public enum Site {
    DEFAULT_FACTORY(
            ALLOCATOR,
            "memory.DefaultAllocationManagerOption",
            "getDefaultAllocationManagerFactory(",
            INSTEAD,
            "",
            "3a8c8bbd 008ab5b5 428f3513"),
    ALLOCATOR_CREATED(ALLOCATOR, "memory.BaseAllocator", "<init>(", RETURN, "this", ""),
    /** The ledger's class initializes with the first buffer, whichever manager made it. */
    FIRST_BUFFER(ALLOCATOR, "memory.BufferLedger", "<clinit>(", ENTRY, "", ""),
    FOREIGN_OPENED(IMPORTS, "memory.BaseAllocator", "wrapForeignAllocation(", RETURN, "result 1", ""),

    ALLOCATOR_CLOSING(TRACING, "memory.BaseAllocator", "close(", ENTRY, "this", ""),
    LISTENER_ASKED(TRACING, "memory.BaseAllocator", "getListener(", RETURN, "result", ""),
    SIZE_ROUNDED(TRACING, "memory.rounding.DefaultRoundingPolicy", "getRoundedSize(", RETURN, "result 1", ""),
    FOREIGN_CLOSED(TRACING, "memory.ForeignAllocationManager", "release0(", ENTRY, "this", ""),

    ASSOCIATING(GUARD, "memory.BufferLedger", "increment(", ENTRY, "this", ""),
    RETAINING(GUARD, "memory.BufferLedger", "retain(I)", ENTRY, "this 1", ""),
    RELEASING(GUARD, "memory.BufferLedger", "release(I)", ENTRY, "this 1", ""),
    USE_REFUSED(GUARD, "memory.ArrowBuf", "ensureAccessible(", FAILURE, "this", ""),

    USE_UNCHECKED(GUARD, "memory.ArrowBuf", "chk(", ENTRY, "this", ""),
    COPY_UNCHECKED(GUARD, "memory.ArrowBuf", "checkIndex(", ENTRY, "this", ""),
    ALLOCATING(GUARD, "memory.BaseAllocator", "bufferWithoutReservation(J", ENTRY, "this", ""),

    READER_OPENED(OPENERS, "vector.ipc.ArrowReader", "<init>(", RETURN, "this 1", ""),
    READER_CLOSED(OPENERS, "vector.ipc.ArrowReader", "close(", ENTRY, "this", ""),
    STREAM_OPENED(OPENERS, "flight.FlightStream", "<init>(", RETURN, "this 1", ""),
    STREAM_CLOSED(OPENERS, "flight.FlightStream", "close(", ENTRY, "this", ""),

    BUFFER_WATCHED(WATCH, "memory.BaseAllocator", "bufferWithoutReservation(J", RETURN, "result 1", ""),
    FOREIGN_WATCHED(WATCH, "memory.BaseAllocator", "wrapForeignAllocation(", RETURN, "result", ""),
    READER_WATCHED(WATCH, "vector.ipc.ArrowReader", "<init>(", RETURN, "this", ""),
    READER_END_WATCHED(WATCH, "vector.ipc.ArrowReader", "close(", ENTRY, "this", ""),
    STREAM_WATCHED(WATCH, "flight.FlightStream", "<init>(", RETURN, "this", ""),
    STREAM_END_WATCHED(WATCH, "flight.FlightStream", "close(", ENTRY, "this", ""),
    /** Apart from those of {@code attach}, which may visit a JVM of tests. */
    BUFFER_TESTED(WATCH, "memory.BaseAllocator", "bufferWithoutReservation(J", RETURN, "result", ""),
    FOREIGN_TESTED(WATCH, "memory.BaseAllocator", "wrapForeignAllocation(", RETURN, "result", ""),

    TEXT_MADE("BaseVariableWidthVector", "allocateBytes(", "", ""),
    TEXT_GROWN("BaseVariableWidthVector", "reallocDataBuffer(J", "valueBuffer", "878c1d9a 162d0c83"),
    TEXT_OFFSETS_GROWN(
            "BaseVariableWidthVector", "reallocValidityAndOffsetBuffers(", "offsetBuffer validityBuffer", "79d44e9f"),
    LARGE_TEXT_MADE("BaseLargeVariableWidthVector", "allocateBytes(", "", ""),
    LARGE_TEXT_GROWN("BaseLargeVariableWidthVector", "reallocDataBuffer(", "valueBuffer", "6e537fd8"),
    LARGE_TEXT_OFFSETS_GROWN(
            "BaseLargeVariableWidthVector",
            "reallocValidityAndOffsetBuffers(",
            "offsetBuffer validityBuffer",
            "79d44e9f"),
    VALUES_GROWN("BaseFixedWidthVector", "reAlloc(", "valueBuffer validityBuffer", "6d8a6b7d"),
    VIEWS_MADE("BaseVariableWidthViewVector", "allocateBytes(", "", ""),
    VIEW_TEXT_MADE("BaseVariableWidthViewVector", "allocateOrGetLastDataBuffer(", "", ""),
    VIEWS_GROWN("BaseVariableWidthViewVector", "reallocViewBuffer(J", "viewBuffer", "e07b9b9e d384a878 17c20521"),
    LIST_GROWN("complex.BaseRepeatedValueVector", "reallocOffsetBuffer(", "offsetBuffer", "795be1a6"),
    LARGE_LIST_GROWN("complex.LargeListVector", "reallocOffsetBuffer(", "offsetBuffer", "795be1a6"),
    LIST_VIEW_GROWN("complex.BaseRepeatedValueViewVector", "reallocOffsetBuffer(", "offsetBuffer", "795be1a6"),
    LIST_SIZES_GROWN("complex.BaseRepeatedValueViewVector", "reallocSizeBuffer(", "sizeBuffer", "9da112de"),
    LARGE_LIST_VIEW_GROWN(
            "complex.BaseLargeRepeatedValueViewVector", "reallocOffsetBuffer(", "offsetBuffer", "795be1a6"),
    LARGE_LIST_SIZES_GROWN("complex.BaseLargeRepeatedValueViewVector", "reallocSizeBuffer(", "sizeBuffer", "9da112de"),

    COMMONS_COMPRESS(SLOW_LZ4, "compression.Lz4CompressionCodec", "> /FramedLZ4Compressor", AFTER_CALL, "result", ""),

    COMPRESS(LZ4, "compression.Lz4CompressionCodec", "doCompress(", INSTEAD, "1 2", "e3ebf004 878a84c4"),
    DECOMPRESS(LZ4, "compression.Lz4CompressionCodec", "doDecompress(", INSTEAD, "1 2", "b78c0b7f f5c8bddf 3b5d8d12"),
    COMPRESSED(
            LZ4,
            "vector.compression.AbstractCompressionCodec",
            "compress(",
            RETURN,
            "result this",
            "904ac1b6 d3c592d9"),
    CODEC_MISSING(
            LZ4, "vector.compression.NoCompressionCodec$Factory", "createCodec(", INSTEAD, "1", "14bc4b62 8caa7062"),
    /** Given the list for the column's buffers, and the codec. */
    COLUMN_BEGUN(
            LZ4,
            "vector.VectorLoader",
            "loadBuffers(> java/util/ArrayList.<init>",
            AFTER_CALL,
            "result 5",
            "1d972980 c92365f5 07af44ed 3d18570e 82d1bb80"),
    COLUMN_LOADED(LZ4, "vector.VectorLoader", "loadBuffers(> .loadFieldBuffers", AFTER_CALL, "5", ""),
    LOAD_FAILED(LZ4, "vector.VectorLoader", "load(", FAILURE, "", ""),
    OPEN_FAILED(LZ4, "vector.ipc.ArrowFileReader", "initialize(", FAILURE, "this", ""),

    READ_CHANNEL(STREAMS, "vector.ipc.ReadChannel", "<init>(Ljava/nio/channels/Readable", ARGUMENT, "1", "9aa6526e"),
    WRITE_CHANNEL(STREAMS, "vector.ipc.WriteChannel", "<init>(Ljava/nio/channels/Writable", ARGUMENT, "1", "19eed81e"),

    MESSAGE_PARSED(FLIGHT, "flight.ArrowMessage", "frame(", NONE, "", "15c9d759 041ed0c7 bfac3132"),
    SERVICE(FLIGHT, "flight.FlightBindingService", "bindService(", RETURN, "result", ""),
    CHANNEL(FLIGHT, "flight.FlightClient", "<init>(> /ClientInterceptors.intercept", AFTER_CALL, "result", ""),
    SERVER_BUILDER(FLIGHT, "flight.FlightServer$Builder", "> /NettyServerBuilder.forAddress", AFTER_CALL, "result", ""),
    CLIENT_BUILDER(
            FLIGHT, "flight.grpc.NettyClientBuilder", "> /NettyChannelBuilder.forAddress", AFTER_CALL, "result", ""),
    OLD_CLIENT_BUILDER(
            FLIGHT, "flight.FlightClient$Builder", "> /NettyChannelBuilder.forAddress", AFTER_CALL, "result", "");

    private static final String MEMORY = "memory.";

    public final Feature feature;

    /** Below Arrow's package. */
    public final String className;

    public final Position position;

    /** The class and the method's name, as a stack frame ends. */
    public final String caller;

    /** How the method's name and descriptor start. */
    final String method;

    /** Where the position is at a call, part of the called method's owner and name. */
    final String call;

    final String operands;
    final String bodies;

    /** Where a vector allocates: a buffer of its own, or one that it shares with its bitmap if both fields are named. */
    Site(String vector, String method, String fields, String bodies) {
        this(
                GROWTH,
                "vector.".concat(vector),
                method.concat(fields.contains(" ") ? "> .allocFixedData" : "> Allocator.buffer"),
                ALLOCATION,
                fields,
                bodies);
    }

    Site(Feature feature, String className, String methodAndCall, Position position, String operands, String bodies) {
        String[] parts = methodAndCall.split("> ", 2);
        this.feature = feature;
        this.className = className;
        this.method = parts[0];
        this.call = parts.length == 2 ? parts[1] : "";
        this.caller = String.join(".", className, method.substring(0, Math.max(0, method.indexOf('('))));
        this.position = position;
        this.operands = operands;
        this.bodies = bodies;
    }

    /**
     * The package of Arrow's allocators, if the class has this site's name. A program may have relocated Arrow, and the
     * classes of its memory even on their own.
     */
    public @Nullable String memoryPackage(String name) {
        boolean ofMemory = className.startsWith(MEMORY);
        String ending = ofMemory ? className.substring(MEMORY.length()) : className;
        int end = name.length() - ending.length() - 1;
        if (end <= 0 || !name.endsWith(ending) || name.charAt(end) != '.') {
            return null;
        }
        return ofMemory ? name.substring(0, end) : name.substring(0, end).concat(".memory");
    }

    /** Whether a class of that name is Arrow's, and of a release that needs this site. */
    public boolean isNeededIn(byte[] classFile) {
        if (feature == GROWTH) {
            return true;
        }
        String text = new String(classFile, ISO_8859_1);
        return switch (this) {
            // From Arrow 20 on, its own writer calls native LZ4, straight between its buffers too.
            case COMPRESS -> !text.contains("/jpountz/");
            case OLD_CLIENT_BUILDER -> !text.contains("/NettyClientBuilder");
            case READER_OPENED, READER_CLOSED, STREAM_OPENED, STREAM_CLOSED -> text.contains("/BufferAllocator");
            case SIZE_ROUNDED -> text.contains("nextPowerOfTwo");
            default ->
                !className.startsWith(MEMORY) || text.contains("/ArrowBuf") || text.contains("/AllocationManager");
        };
    }

    boolean isIn(String name, String descriptor) {
        return (method.isEmpty() || method.startsWith(name))
                && name.concat(descriptor).startsWith(method);
    }
}
