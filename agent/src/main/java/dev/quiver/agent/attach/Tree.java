package dev.quiver.agent.attach;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The allocators as rows, each parent before its children. Siblings whose names differ only in numbers share one. */
final class Tree {
    /** Counters, hexadecimal ids and UUIDs: a run of hexadecimal digits and dashes that has a decimal digit. */
    private static final Pattern ID =
            Pattern.compile("\\b(?=[0-9a-fA-F-]*\\d)[0-9a-fA-F]{4,}(?:-[0-9a-fA-F]{4,})*\\b|\\d+");

    /** Under one parent. The rest share a last row. */
    private static final int MOST_SIBLINGS = 20;

    private static final int MOST_DEPTH = 32;

    private record Fold(String name, List<Object> members, long bytes) {}

    private final FieldReader reader;
    private final List<Map<String, Object>> rows = new ArrayList<>();

    private Tree(FieldReader reader) {
        this.reader = reader;
    }

    static List<Map<String, Object>> of(FieldReader reader, Collection<Object> roots) {
        Tree tree = new Tree(reader);
        tree.add(roots, 0);
        return tree.rows;
    }

    private void add(Collection<Object> siblings, int depth) {
        for (Fold fold : fold(siblings)) {
            List<Object> children = new ArrayList<>();
            long peakBytes = 0;
            long limitBytes = 0;
            for (Object member : fold.members) {
                children.addAll((Collection<?>) reader.call(member, "getChildAllocators"));
                peakBytes = Math.max(peakBytes, reader.number(member, "getPeakMemoryAllocation"));
                limitBytes = Math.max(limitBytes, reader.number(member, "getLimit"));
            }
            rows.add(Map.ofEntries(
                    Map.entry("name", fold.name),
                    Map.entry("depth", depth),
                    Map.entry("count", fold.members.size()),
                    Map.entry("bytes", fold.bytes),
                    Map.entry("peakBytes", peakBytes),
                    Map.entry("limitBytes", limitBytes)));
            if (depth < MOST_DEPTH) {
                add(children, depth + 1);
            }
        }
    }

    private List<Fold> fold(Collection<Object> siblings) {
        Map<String, String> patterns = new HashMap<>();
        Map<String, List<Object>> alike = new LinkedHashMap<>();
        for (Object allocator : siblings) {
            String pattern = patterns.computeIfAbsent(
                    name(allocator), name -> ID.matcher(name).replaceAll("*"));
            alike.computeIfAbsent(pattern, key -> new ArrayList<>()).add(allocator);
        }
        List<Fold> folds = new ArrayList<>();
        alike.forEach((pattern, members) -> {
            String first = name(members.get(0));
            folds.add(fold(members.stream().allMatch(member -> name(member).equals(first)) ? first : pattern, members));
        });
        folds.sort(Comparator.comparingLong(Fold::bytes).reversed().thenComparing(Fold::name));
        if (folds.size() > MOST_SIBLINGS) {
            List<Fold> rest = folds.subList(MOST_SIBLINGS - 1, folds.size());
            Fold others = fold(
                    "(others)",
                    rest.stream().flatMap(fold -> fold.members.stream()).toList());
            rest.clear();
            folds.add(others);
        }
        return folds;
    }

    private Fold fold(String name, List<Object> members) {
        return new Fold(
                name,
                members,
                members.stream()
                        .mapToLong(member -> reader.number(member, "getAllocatedMemory"))
                        .sum());
    }

    private String name(Object allocator) {
        return String.valueOf(reader.call(allocator, "getName"));
    }
}
