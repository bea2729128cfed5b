package io.rookery.queues.state;

/** What one fetch may still take, over all of its partitions. */
public final class Acquisition {
    private final String member;
    private final boolean isStrict;
    private final int maxRecords;
    private final int maxBytes;
    private long records;
    private long bytes;
    private boolean closed;

    /** Unless it is strict, it may pass the record limit to finish a batch. */
    public Acquisition(String member, int maxRecords, int maxBytes, boolean isStrict) {
        this.member = member;
        this.maxRecords = maxRecords;
        this.maxBytes = maxBytes;
        this.isStrict = isStrict;
    }

    public boolean isEmpty() {
        return records == 0;
    }

    public boolean isFull() {
        return closed || records >= maxRecords;
    }

    /** The first batch always fits, or a large one would stop its partition. */
    public boolean fits(int batchBytes) {
        return isEmpty() || bytes + batchBytes <= maxBytes;
    }

    public void addBytes(int sent) {
        bytes += sent;
    }

    String member() {
        return member;
    }

    int maxRecords() {
        return maxRecords;
    }

    /** Within a batch that it has begun. */
    long room() {
        if (closed) {
            return 0;
        }
        return isStrict ? maxRecords - records : Integer.MAX_VALUE;
    }

    void addRecords(long acquired) {
        records += acquired;
    }

    void close() {
        closed = true;
    }
}
