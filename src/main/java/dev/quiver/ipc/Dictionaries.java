package dev.quiver.ipc;

import static org.apache.arrow.vector.BaseVariableWidthViewVector.ELEMENT_SIZE;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.ElementAddressableVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.util.DictionaryUtility;
import org.apache.arrow.vector.util.VectorBatchAppender;

/** Keeps the reader's dictionaries as they stand after some number of dictionary messages, going back if need be. */
final class Dictionaries {
    /** After a failure nothing is known, so the next call starts over. */
    private static final int UNKNOWN = Integer.MAX_VALUE;

    private record Values(Field field, String name, Column column) {}

    private final Layout layout;
    private final Source source;
    private final BufferAllocator allocator;
    private final Map<Long, Dictionary> dictionaries;
    private final Map<Long, Values> values = new HashMap<>();
    private final Set<Long> loaded = new HashSet<>();

    /** By id, the indices of its messages and whether each is a delta. Only a reader that goes back needs it. */
    private final Map<Long, NavigableMap<Integer, Boolean>> history = new HashMap<>();

    private int indexed;
    private int applied;
    private boolean checked = true;
    private long bytesRead;

    Dictionaries(Layout layout, Source source, BufferAllocator allocator, Map<Long, Dictionary> dictionaries)
            throws Refusal {
        this.layout = layout;
        this.source = source;
        this.allocator = allocator;
        this.dictionaries = dictionaries;
        for (Field field : layout.schema().getFields()) {
            find(field, String.valueOf(field.getName()));
        }
    }

    /** Visits fields in the order in which Arrow made the vectors: the first to use an id gives it its type. */
    private void find(Field field, String name) throws Refusal {
        for (Field child : field.getChildren()) {
            find(child, name + "." + child.getName());
        }
        if (field.getDictionary() == null
                || values.containsKey(field.getDictionary().getId())) {
            return;
        }
        long id = field.getDictionary().getId();
        List<Field> children = new ArrayList<>();
        for (Field child : field.getChildren()) {
            children.add(DictionaryUtility.toMemoryFormat(child, allocator, dictionaries));
        }
        FieldVector vector = Objects.requireNonNull(dictionaries.get(id)).getVector();
        Field plain = new Field(vector.getName(), new FieldType(field.isNullable(), field.getType(), null), children);
        values.put(id, new Values(plain, name, new Column(plain, vector, name, null)));
    }

    /** Returns the stored size of all dictionaries applied so far. */
    long bytesRead() {
        return bytesRead;
    }

    /** Makes the dictionaries those of the batch at {@code position}. */
    void moveTo(long position) throws IOException, Refusal {
        int wanted = layout.dictionariesAt(position);
        if (wanted != applied) {
            applyUpTo(wanted);
        }
        // Only now, because a dictionary may arrive before the one that its values refer to.
        if (!checked) {
            for (Values each : values.values()) {
                each.column.checkIndices(dictionaries);
            }
            checked = true;
        }
    }

    private void applyUpTo(int wanted) throws IOException, Refusal {
        int before = applied;
        applied = UNKNOWN;
        if (wanted < before) {
            goBack(before, wanted);
        } else {
            for (int next = before; next < wanted; next++) {
                apply(layout.dictionary(next));
            }
        }
        applied = wanted;
    }

    /** Loads again each dictionary that has changed since, from its last replacement on. */
    private void goBack(int from, int wanted) throws IOException, Refusal {
        for (; indexed < (from == UNKNOWN ? wanted : from); indexed++) {
            Header header = layout.dictionary(indexed);
            history.computeIfAbsent(header.dictionaryId, id -> new TreeMap<>()).put(indexed, header.isDelta);
        }
        if (from == UNKNOWN) {
            values.keySet().forEach(this::forget);
        }
        for (Map.Entry<Long, NavigableMap<Integer, Boolean>> messages : history.entrySet()) {
            if (from == UNKNOWN || !messages.getValue().subMap(wanted, from).isEmpty()) {
                forget(messages.getKey());
                Deque<Integer> needed = new ArrayDeque<>();
                for (Map.Entry<Integer, Boolean> message : messages.getValue()
                        .headMap(wanted, false)
                        .descendingMap()
                        .entrySet()) {
                    needed.push(message.getKey());
                    if (!message.getValue() && layout.allowsReplacement()) {
                        break;
                    }
                }
                for (int index : needed) {
                    apply(layout.dictionary(index));
                }
            }
        }
    }

    private void forget(long id) {
        if (loaded.remove(id)) {
            Objects.requireNonNull(values.get(id)).column.vector.clear();
        }
    }

    /** Applies one dictionary message. The next {@link #moveTo} checks the result. */
    void apply(Header header) throws IOException, Refusal {
        checked = false;
        Values target = values.get(header.dictionaryId);
        if (target == null) {
            throw Refusal.corrupt("it holds dictionary " + header.dictionaryId + ", which no column uses");
        }
        boolean first = loaded.add(header.dictionaryId);
        if (!first && !header.isDelta && !layout.allowsReplacement()) {
            throw new Refusal("replaces the dictionary of column '" + target.name
                    + "', which the file format forbids. Write it in the stream format.");
        }
        if (first || !header.isDelta || target.column.vector.getValueCount() == 0) {
            target.column.vector.clear();
            load(header, target.column);
            return;
        }
        try (FieldVector delta = target.field.createVector(allocator)) {
            Column column = new Column(target.field, delta, target.name, null);
            load(header, column);
            append(target, column.vector);
        }
    }

    private void load(Header header, Column column) throws IOException, Refusal {
        try (Body body = new Body(header, source, allocator)) {
            body.load(column);
            column.vector.setValueCount(header.rows);
        }
        bytesRead += header.bodyBytes;
    }

    private static void append(Values target, FieldVector delta) throws Refusal {
        FieldVector vector = target.column.vector;
        String type = "dictionary deltas of " + target.field.getType();
        if (!canGrow(target.field)) {
            throw Refusal.unsupported(target.name, type, null);
        }
        try {
            if (vector instanceof ElementAddressableVector) {
                // Arrow's appender would take the offsets to start at 0, which they need not.
                int count = vector.getValueCount();
                for (int row = 0; row < delta.getValueCount(); row++) {
                    vector.copyFromSafe(row, count + row, delta);
                    if (target.column.hasViews() && delta.isNull(row)) {
                        // Arrow would leave whatever the allocator had there.
                        vector.getDataBuffer().setZero((long) (count + row) * ELEMENT_SIZE, ELEMENT_SIZE);
                    }
                }
                vector.setValueCount(count + delta.getValueCount());
            } else {
                VectorBatchAppender.batchAppend(vector, delta);
            }
        } catch (OutOfMemoryException e) {
            throw e;
        } catch (RuntimeException e) {
            throw Refusal.unsupported(target.name, type, e);
        }
    }

    /** Arrow doubles a nested vector until all its parts have room, which a part without data never has. */
    private static boolean canGrow(Field field) {
        ArrowType type = field.getType();
        return !(type instanceof ArrowType.Null)
                && !(type instanceof ArrowType.Struct && field.getChildren().isEmpty())
                && !(type instanceof ArrowType.FixedSizeList list && list.getListSize() == 0)
                && field.getChildren().stream().allMatch(Dictionaries::canGrow);
    }
}
