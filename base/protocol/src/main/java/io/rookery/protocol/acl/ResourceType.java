package io.rookery.protocol.acl;

/** What an ACL is about. A delegation token is named by its id, and a user, as the owner of tokens, by its principal. */
public enum ResourceType implements Coded {
    TOPIC(2),
    GROUP(3),
    CLUSTER(4),
    TRANSACTIONAL_ID(5),
    DELEGATION_TOKEN(6),
    USER(7);

    /** The name of the one resource of type {@code CLUSTER}. */
    public static final String CLUSTER_NAME = "kafka-cluster";

    private final byte code;

    ResourceType(int code) {
        this.code = (byte) code;
    }

    @Override
    public byte code() {
        return code;
    }
}
