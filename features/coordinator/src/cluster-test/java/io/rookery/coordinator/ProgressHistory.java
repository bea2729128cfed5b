package io.rookery.coordinator;

import io.rookery.protocol.Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What has been written to one key, and what has been seen of it. Each write names itself in entry 0, and follows the
 * version that its lease knew. So all versions that are ever confirmed or read must form one line.
 */
final class ProgressHistory {
    /** The key's entries after one write. A replacement starts a new generation, and follows nothing. */
    static final class Version {
        final Map<Long, Bytes> entries;
        final int generation;
        final int depth;
        final @Nullable Version parent;
        final @Nullable Writer writer;

        Version(Map<Long, Bytes> entries, int generation, @Nullable Version parent, @Nullable Writer writer) {
            this.entries = entries;
            this.generation = generation;
            this.parent = parent;
            this.writer = writer;
            depth = parent == null ? 0 : parent.depth + 1;
        }

        boolean isBefore(Version other) {
            return generation != other.generation ? generation < other.generation : depth < other.depth;
        }

        @Override
        public String toString() {
            return generation + "." + depth;
        }
    }

    /** One lease. */
    static final class Writer {
        final int epoch;
        Version last;

        /** What a later open has seen. No write of this lease may come after it. */
        @Nullable
        Version fencedAt;

        Writer(int epoch, Version last) {
            this.epoch = epoch;
            this.last = last;
        }
    }

    /** What was known when a call began. */
    record Start(Version latest, List<Writer> writers) {}

    record Write(Map<Long, Bytes> puts, List<Long> deletes, Version after) {}

    private final List<String> violations;
    private final List<Version> versions = new ArrayList<>(List.of(new Version(Map.of(), 0, null, null)));
    private final Map<String, Version> seen = new HashMap<>();
    private final List<Writer> writers = new ArrayList<>();
    private Version latest = versions.get(0);
    private int generations;

    ProgressHistory(List<String> violations) {
        this.violations = violations;
    }

    Start start() {
        return new Start(latest, List.copyOf(writers));
    }

    Write write(Writer writer, Random random) {
        Map<Long, Bytes> puts = newPuts(random);
        List<Long> deletes = random.longs(random.nextInt(6), 1, 20).boxed().toList();
        Map<Long, Bytes> after = new TreeMap<>(writer.last.entries);
        deletes.forEach(after::remove);
        after.putAll(puts);
        writer.last = new Version(after, writer.last.generation, writer.last, writer);
        versions.add(writer.last);
        return new Write(puts, deletes, writer.last);
    }

    /** Replacements must not overlap. */
    Version replacement(Random random) {
        var version = new Version(newPuts(random), ++generations, null, null);
        versions.add(version);
        return version;
    }

    Writer opened(Start start, int epoch, Map<Long, Bytes> entries) {
        Version base = read(start, entries);
        require(start.writers().stream().allMatch(earlier -> earlier.epoch <= epoch), "A deposed leader has opened");
        start.writers().stream()
                .filter(earlier -> earlier.fencedAt == null)
                .forEach(earlier -> earlier.fencedAt = base);
        var writer = new Writer(epoch, base);
        writers.add(writer);
        return writer;
    }

    Version read(Start start, Map<Long, Bytes> entries) {
        Version found = versions.get(
                entries.isEmpty()
                        ? 0
                        : ByteBuffer.wrap(entries.get(0L).toArray()).getInt());
        require(found.entries.equals(entries), "The entries of " + found + " are not whole");
        require(!found.isBefore(start.latest()), start.latest() + " is lost, and " + found + " is back");
        confirmed(found);
        return found;
    }

    void confirmed(Version version) {
        if (latest.isBefore(version)) {
            latest = version;
        }
        for (Version each = version; each != null; each = each.parent) {
            Version known = seen.putIfAbsent(each.toString(), each);
            if (known != null) {
                require(known.equals(each), "Two writes have both become " + each);
                return;
            }
            require(
                    each.writer == null || each.writer.fencedAt == null || !each.writer.fencedAt.isBefore(each),
                    "The fenced write " + each + " has appeared");
        }
    }

    private Map<Long, Bytes> newPuts(Random random) {
        Bytes name = Bytes.wrap(
                ByteBuffer.allocate(Integer.BYTES).putInt(versions.size()).array());
        Map<Long, Bytes> puts = new TreeMap<>(Map.of(0L, name));
        random.longs(random.nextInt(4), 1, 20).forEach(id -> puts.put(id, name));
        return puts;
    }

    private void require(boolean condition, String violation) {
        if (!condition) {
            violations.add(violation);
        }
    }
}
