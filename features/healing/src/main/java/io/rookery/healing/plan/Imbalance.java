package io.rookery.healing.plan;

/** Something about a broker that the {@link StepPlanner} works on. */
public record Imbalance(Kind kind, int broker) {
    /** In the order of their urgency. */
    public enum Kind {
        /** It shares a rack with another replica of a partition, although a rack is to spare. */
        CROWDED_RACK,
        NEARLY_FULL,
        HOT,
        FEW_REPLICAS,
        FEW_LEADERS
    }
}
