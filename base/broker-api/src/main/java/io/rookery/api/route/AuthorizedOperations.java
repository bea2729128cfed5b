package io.rookery.api.route;

/** The bit sets in which answers list what the caller may do. Without an authorizer, that is everything. */
public final class AuthorizedOperations {
    /** The caller did not ask. */
    public static final int OMITTED = Integer.MIN_VALUE;

    private static final int READ = 1 << 3;
    private static final int WRITE = 1 << 4;
    private static final int CREATE = 1 << 5;
    private static final int DELETE = 1 << 6;
    private static final int ALTER = 1 << 7;
    private static final int DESCRIBE = 1 << 8;
    private static final int CLUSTER_ACTION = 1 << 9;
    private static final int DESCRIBE_CONFIGS = 1 << 10;
    private static final int ALTER_CONFIGS = 1 << 11;
    private static final int IDEMPOTENT_WRITE = 1 << 12;

    private AuthorizedOperations() {}

    public static int onTopic(boolean asked) {
        return asked ? READ | WRITE | CREATE | DELETE | ALTER | DESCRIBE | DESCRIBE_CONFIGS | ALTER_CONFIGS : OMITTED;
    }

    /** Groups have settings only while the feature switch is on. */
    public static int onGroup(boolean asked, boolean withSettings) {
        return asked ? READ | DELETE | DESCRIBE | (withSettings ? DESCRIBE_CONFIGS | ALTER_CONFIGS : 0) : OMITTED;
    }

    public static int onCluster(boolean asked) {
        return asked
                ? CREATE | ALTER | DESCRIBE | CLUSTER_ACTION | DESCRIBE_CONFIGS | ALTER_CONFIGS | IDEMPOTENT_WRITE
                : OMITTED;
    }
}
