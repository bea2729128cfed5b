package io.rookery.runtime;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A file or directory of a {@link MemoryDisk}: what it holds now, and what a power failure would leave. */
sealed interface MemoryNode {
    void sync();

    void losePower(Random random);

    /** As on a journaling file system, changes of names reach the device in order. */
    final class Directory implements MemoryNode {
        final TreeMap<String, MemoryNode> entries = new TreeMap<>();
        private final TreeMap<String, MemoryNode> durable = new TreeMap<>();
        private final List<Consumer<Map<String, MemoryNode>>> unsynced = new ArrayList<>();

        void change(Consumer<Map<String, MemoryNode>> change) {
            change.accept(entries);
            unsynced.add(change);
        }

        @Override
        public void sync() {
            unsynced.forEach(change -> change.accept(durable));
            unsynced.clear();
        }

        @Override
        public void losePower(Random random) {
            unsynced.subList(random.nextInt(unsynced.size() + 1), unsynced.size())
                    .clear();
            sync();
            entries.clear();
            entries.putAll(durable);
            entries.values().forEach(child -> child.losePower(random));
        }
    }

    /** Writes reach the device in any order, whole or in part, but none overtakes a resize. */
    final class File implements MemoryNode {
        private record Change(int position, byte[] written) {
            boolean isResize() {
                return written == null;
            }
        }

        Content content = new Content();
        long modifiedMillis;
        int unreadableAt = -1;
        private final Content durable = new Content();
        private final List<Change> unsynced = new ArrayList<>();

        void write(int position, byte[] bytes) {
            change(new Change(position, bytes));
        }

        void rot(int position, int bits) {
            for (Content each : List.of(content, durable)) {
                if (position < each.bytes.length) {
                    each.bytes[position] ^= (byte) bits;
                }
            }
        }

        void resize(int size) {
            change(new Change(size, null));
        }

        private void change(Change change) {
            content.apply(change);
            unsynced.add(change);
        }

        @Override
        public void sync() {
            unsynced.forEach(durable::apply);
            unsynced.clear();
        }

        @Override
        public void losePower(Random random) {
            int reached = random.nextInt(unsynced.size() + 1);
            for (Change change : unsynced.subList(0, reached)) {
                if (change.isResize() || random.nextInt(4) > 0) {
                    durable.apply(change);
                } else if (random.nextBoolean()) {
                    int kept = random.nextInt(change.written().length + 1);
                    durable.apply(new Change(change.position(), Arrays.copyOf(change.written(), kept)));
                }
            }
            unsynced.clear();
            content = new Content();
            content.bytes = durable.bytes.clone();
            content.size = durable.size;
        }

        /** Bytes past the array are zeros, so a preallocated file takes no memory. */
        static final class Content {
            private byte[] bytes = new byte[0];
            int size;

            void read(ByteBuffer target, int position) {
                int stored = Math.max(0, Math.min(target.remaining(), bytes.length - position));
                target.put(bytes, Math.min(position, bytes.length), stored);
                target.put(new byte[target.remaining()]);
            }

            private void apply(Change change) {
                if (change.isResize()) {
                    size = change.position();
                    bytes = Arrays.copyOf(bytes, Math.min(size, bytes.length));
                    return;
                }
                int end = change.position() + change.written().length;
                if (end > bytes.length) {
                    bytes = Arrays.copyOf(bytes, Math.max(end, 2 * bytes.length));
                }
                System.arraycopy(change.written(), 0, bytes, change.position(), change.written().length);
                size = Math.max(size, end);
            }
        }
    }
}
