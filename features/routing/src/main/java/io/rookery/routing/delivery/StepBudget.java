package io.rookery.routing.delivery;

/** How many more records a piece of work may take. The last may be of any size. */
final class StepBudget {
    private int records;
    private long bytes;

    StepBudget(int records, long bytes) {
        this.records = records;
        this.bytes = bytes;
    }

    boolean isSpent() {
        return records <= 0 || bytes <= 0;
    }

    void spend(int recordBytes) {
        records--;
        bytes -= recordBytes;
    }
}
