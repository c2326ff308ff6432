package dev.quiver.ipc;

/** What a file may ask of the reader. docs/reading.md states the same figures. */
final class Limits {
    /** One message header or footer: room for 2.7 million batches, or some 500,000 columns. */
    static final int METADATA_BYTES = 64 << 20;

    /** Arrow C++ stops at the same depth, so no file that pyarrow reads is refused. */
    static final int NESTING_DEPTH = 64;

    /** One batch once decompressed. Writers aim at megabytes, and a string column ends at 2 GiB. */
    static final long DECOMPRESSED_BYTES = 8L << 30;

    private Limits() {}
}
