package io.rookery.benchmarks.cluster;

/** The systems that are compared. */
public enum Kind {
    ROOKERY("rookery", "Rookery"),
    KAFKA_3_9("kafka-3.9", "Kafka 3.9"),
    KAFKA_4_4("kafka-4.4", "Kafka 4.4");

    private final String id;
    private final String title;

    Kind(String id, String title) {
        this.id = id;
        this.title = title;
    }

    public String title() {
        return title;
    }

    /** Its controllers run inside the brokers, and it has no ZooKeeper. */
    public boolean isKraft() {
        return this == KAFKA_4_4;
    }

    /** The name on the command line and in the names of files. */
    @Override
    public String toString() {
        return id;
    }
}
