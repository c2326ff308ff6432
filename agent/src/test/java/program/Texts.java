package program;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;

/** Text vectors at the edges of growth in place, on stock Arrow's API alone. The argument names the case. */
public final class Texts {
    private static final BufferAllocator ROOT = new RootAllocator();

    private Texts() {}

    public static void main(String[] args) throws IOException {
        switch (args[0]) {
            case "sparse" -> sparse();
            case "many" -> many();
            default -> fill(Integer.parseInt(args[0]));
        }
    }

    private static void sparse() throws IOException {
        long before = Tables.residentMib("VmRSS");
        for (int column = 0; column < 1000; column++) {
            VarCharVector vector = new VarCharVector("text", ROOT);
            vector.allocateNew(1 << 20, 128);
            vector.setSafe(0, new byte[2000]);
        }
        System.out.println("under a tenth is resident: " + (Tables.residentMib("VmRSS") - before < 100));
    }

    private static void many() throws IOException {
        for (int column = 0; column < 40_000; column++) {
            VarCharVector vector = new VarCharVector("text", ROOT);
            vector.allocateNew(64, 8);
            vector.reallocDataBuffer(64 << 10);
        }
        System.out.println("under 10,000 mappings: "
                + (Files.readAllLines(Path.of("/proc/self/maps")).size() < 10_000));
        System.out.println("under 5 TiB of addresses: " + (Tables.residentMib("VmSize") < 5 << 20));
    }

    /** With that many rows of 1 KiB, or until it is refused. It counts the addresses from 64 KiB on. */
    private static void fill(int mostRows) {
        VarCharVector vector = new VarCharVector("text", ROOT);
        Set<Long> addresses = new HashSet<>();
        byte[] value = new byte[1024];
        int rows = 0;
        try {
            for (; rows < mostRows; rows++) {
                Arrays.fill(value, (byte) rows);
                vector.setSafe(rows, value);
                if (vector.getByteCapacity() >= 64 << 10) {
                    addresses.add(vector.getDataBufferAddress());
                }
            }
        } catch (OutOfMemoryException e) {
            System.out.println("refused");
        }
        long right = IntStream.range(0, rows)
                .filter(row -> vector.get(row)[1023] == (byte) row)
                .count();
        System.out.println(right + " rows right, at " + addresses.size() + " addresses");
    }
}
