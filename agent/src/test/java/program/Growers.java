package program;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.AllocationOutcome;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * Seeded operations on vectors, through stock Arrow's API alone. It prints all that a program could tell of each step,
 * and on stderr the types whose buffers grew in place though a listener was set. Types that an older Arrow lacks are left out.
 */
public final class Growers implements AllocationListener {
    private static final String TYPES =
            "VARCHAR LARGEVARBINARY VIEWVARBINARY BIGINT BIT DECIMAL256 LIST LARGELIST LISTVIEW LARGELISTVIEW";

    private static final Set<String> GROWN_IN_PLACE = new TreeSet<>();

    private final Random random;
    private final StringBuilder heard = new StringBuilder();
    private final BufferAllocator root;
    private final BufferAllocator own;
    private final BufferAllocator other;
    private final MinorType type;
    private final List<Held> held = new ArrayList<>();
    private FieldVector vector;
    private int rows;

    /** A split leaves parts of its new buffers as it found the memory. */
    private boolean zeroed = true;

    private String mischief = "";

    private record Held(LongSupplier hash, AutoCloseable closer) {}

    private Growers(MinorType type, int seed) {
        this.type = type;
        random = new Random(31L * seed + type.name().hashCode());
        root = new RootAllocator();
        own = root.newChildAllocator("own", seed % 2 == 0 ? NOOP : this, 0, Long.MAX_VALUE);
        other = root.newChildAllocator("other", 0, Long.MAX_VALUE);
        vector = make(own);
    }

    public static void main(String[] args) throws Exception {
        for (MinorType type : MinorType.values()) {
            for (int seed = 0;
                    List.of(TYPES.split(" ")).contains(type.name()) && seed < Integer.parseInt(args[0]);
                    seed++) {
                new Growers(type, seed).run();
            }
        }
        System.err.println("in place: " + GROWN_IN_PLACE);
    }

    @Override
    public void onPreAllocation(long bytes) {
        heard.append(" pre ").append(bytes);
        String now = mischief;
        mischief = "";
        if (now.equals("refuse")) {
            throw new OutOfMemoryException("by the listener");
        } else if (now.equals("allocate")) {
            try (ArrowBuf same = own.buffer(bytes)) {
                same.setOne(0, bytes);
            }
        } else if (now.equals("retain")) {
            hold(false);
        }
    }

    @Override
    public void onAllocation(long bytes) {
        heard.append(" got ").append(bytes);
    }

    @Override
    public void onRelease(long bytes) {
        heard.append(" freed ").append(bytes);
    }

    @Override
    public boolean onFailedAllocation(long bytes, AllocationOutcome outcome) {
        heard.append(" failed ").append(bytes);
        own.setLimit(random.nextBoolean() ? Long.MAX_VALUE : own.getLimit());
        return true;
    }

    private void run() throws Exception {
        for (int step = 0; step < 30; step++) {
            int dice = random.nextInt(20);
            String outcome = "";
            try {
                step(dice);
            } catch (OutOfMemoryException | UnsupportedOperationException e) {
                outcome = e.getClass().getSimpleName();
            }
            own.setLimit(Long.MAX_VALUE);
            mischief = "";
            System.out.println(type + " " + dice + " " + outcome + " " + describe() + heard);
            heard.setLength(0);
        }
        while (!held.isEmpty()) {
            held.remove(0).closer.close();
        }
        AutoCloseables.close(vector, own, other, root);
    }

    private void step(int dice) throws Exception {
        switch (dice) {
            case 0, 1 -> hold(dice == 0);
            case 2 -> export();
            case 3 -> split();
            case 4 -> {
                FieldVector away = make(other);
                vector.makeTransferPair(away).transfer();

                away.makeTransferPair(vector).transfer();
                away.close();
            }
            case 5 -> {
                // Whoever holds its buffers would see this, had they grown in place.
                grow();
                vector.reset();
                rows = 0;
            }
            case 6, 7, 8, 9 -> {
                if (!held.isEmpty()) {
                    held.remove(random.nextInt(held.size())).closer.close();
                }
            }
            case 10, 11 -> {
                own.setLimit(own.getAllocatedMemory() + random.nextInt(1 << 20));
                grow();
            }
            case 12, 13 -> {
                mischief = List.of("refuse", "allocate", "allocate", "retain").get(random.nextInt(4));
                grow();
            }
            case 14, 15, 16 -> grow();
            // A list view reads all its rows for each new one.
            default -> append(random.nextInt(type.name().contains("LISTVIEW") ? 100 : 20_000));
        }
    }

    private void grow() {
        if (vector.getValueCapacity() > (type == MinorType.BIT ? 1 << 23 : 1 << 18)
                || own.getAllocatedMemory() > 1 << 24) {
            return;
        }
        boolean ofList = type.name().contains("LIST");
        long address = (ofList ? vector.getOffsetBuffer() : vector.getDataBuffer()).memoryAddress();
        vector.reAlloc();
        if (address == (ofList ? vector.getOffsetBuffer() : vector.getDataBuffer()).memoryAddress()
                && own.getListener() == this) {
            GROWN_IN_PLACE.add(type.name());
        }
    }

    private void append(int count) throws ReflectiveOperationException {
        // The view vectors have these methods, but no type that Arrow 15 knows.
        Method[] setters = Stream.of("setSafe", "startNewValue", "endValue")
                .map(name -> Stream.of(vector.getClass().getMethods())
                        .filter(method -> method.getName().equals(name))
                        .filter(method -> !name.equals("setSafe")
                                || Arrays.equals(method.getParameterTypes(), new Class<?>[] {int.class, byte[].class}))
                        .min(Comparator.comparing(Method::toString))
                        .orElse(null))
                .toArray(Method[]::new);
        for (int end = rows + count; rows < end; rows++) {
            if (vector instanceof BigIntVector longs) {
                longs.setSafe(rows, random.nextInt(8) == 0 ? 0 : 1, random.nextLong());
            } else if (vector instanceof BitVector bits) {
                bits.setSafe(rows, random.nextInt(8) == 0 ? 0 : 1, random.nextInt(2));
            } else if (vector instanceof Decimal256Vector decimals) {
                decimals.setSafe(rows, random.nextInt());
            } else if (setters[1] != null) {
                long offset = ((Number) setters[1].invoke(vector, rows)).longValue();
                ((IntVector) vector.getChildrenFromFields().get(0)).setSafe((int) offset, random.nextInt());
                setters[2].invoke(vector, rows, 1);
            } else {
                byte[] value = new byte[random.nextInt(40)];
                Arrays.fill(value, (byte) ('a' + random.nextInt(26)));
                setters[0].invoke(vector, rows, value);
            }
        }
        vector.setValueCount(rows);
    }

    private void hold(boolean throughOther) {
        List<ArrowBuf> buffers = vector.getFieldBuffers();
        ArrowBuf buffer = buffers.get(random.nextInt(buffers.size()));
        ArrowBuf slice = buffer.slice(0, zeroed && rows > 8 ? Math.min(buffer.writerIndex(), rows / 8) : 0);
        if (throughOther) {
            slice = slice.getReferenceManager().retain(slice, other);
        } else {
            slice.getReferenceManager().retain();
        }
        ArrowBuf kept = slice;
        held.add(new Held(() -> crc(kept), kept));
    }

    private void export() {
        if (rows > 0 && !type.name().contains("VIEW")) {
            try (ArrowArray array = ArrowArray.allocateNew(other)) {
                Data.exportVector(other, vector, null, array);
                FieldVector imported = make(other);
                Data.importIntoVector(other, array, imported, null);
                // A reset of the buffers that it shares leaves zeros, which are valid offsets too.
                held.add(new Held(() -> hash(imported), imported));
            }
        }
    }

    private void split() {
        if (rows > 16 && !type.name().contains("VIEW")) {
            int start = random.nextBoolean() ? 0 : random.nextInt(rows / 2);
            FieldVector part = make(own);
            vector.makeTransferPair(part).splitAndTransfer(start, (rows - start) / 2);
            FieldVector whole = vector;
            if (random.nextBoolean() && vector instanceof BaseFixedWidthVector) {
                vector = part;
                rows = part.getValueCount();
                zeroed = false;
                whole.close();
            } else {
                held.add(new Held(part::getValueCount, part));
            }
        }
    }

    private FieldVector make(BufferAllocator allocator) {
        ArrowType arrowType = type == MinorType.DECIMAL256 ? new ArrowType.Decimal(20, 0, 256) : type.getType();
        List<Field> children =
                type.name().contains("LIST") ? List.of(Field.nullable("item", MinorType.INT.getType())) : null;
        FieldVector made = new Field("column", FieldType.nullable(arrowType), children).createVector(allocator);
        made.setInitialCapacity(type == MinorType.BIT ? 1 << 19 : 1 << 14);
        made.allocateNew();
        return made;
    }

    private String describe() {
        StringJoiner text = new StringJoiner(" ");
        for (long number : new long[] {
            vector.getValueCapacity(),
            hash(vector),
            own.getAllocatedMemory(),
            own.getPeakMemoryAllocation(),
            root.getPeakMemoryAllocation()
        }) {
            text.add(Long.toString(number));
        }
        List<ArrowBuf> buffers = vector.getFieldBuffers();
        for (int index = 0; index < buffers.size(); index++) {
            ArrowBuf buffer = buffers.get(index);
            // Arrow leaves the ends of text and views as it finds them.
            boolean known = zeroed
                    && (index < (type.name().startsWith("VIEW") ? 1 : 2)
                            || type.name().contains("LIST"));
            text.add(buffer.capacity() + "/" + buffer.writerIndex() + "/" + buffer.refCnt() + "/"
                    + (known ? crc(buffer) : 0));
        }
        held.forEach(each -> text.add("held " + each.hash.getAsLong()));
        return text.toString();
    }

    private static long hash(FieldVector values) {
        long hash = values.getValueCount();
        for (int row = 0; row < values.getValueCount(); row += 1 + row / 16) {
            hash = 31 * hash
                    + Arrays.deepToString(new Object[] {values.getObject(row)}).hashCode();
        }
        return hash;
    }

    private static long crc(ArrowBuf buffer) {
        CRC32C crc = new CRC32C();
        crc.update(buffer.nioBuffer(0, (int) buffer.capacity()));
        return crc.getValue();
    }
}
