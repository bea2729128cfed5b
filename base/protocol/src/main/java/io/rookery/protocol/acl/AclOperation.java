package io.rookery.protocol.acl;

/** What an ACL allows or denies. */
public enum AclOperation implements Coded {
    ALL(2),
    READ(3),
    WRITE(4),
    CREATE(5),
    DELETE(6),
    ALTER(7),
    DESCRIBE(8),
    CLUSTER_ACTION(9),
    DESCRIBE_CONFIGS(10),
    ALTER_CONFIGS(11),
    IDEMPOTENT_WRITE(12),
    CREATE_TOKENS(13),
    DESCRIBE_TOKENS(14);

    private final byte code;

    AclOperation(int code) {
        this.code = (byte) code;
    }

    @Override
    public byte code() {
        return code;
    }

    /** Its place in a set of operations, as answers carry them. For {@code ALL}, every place. */
    public int bits() {
        return this == ALL ? -1 : 1 << code;
    }

    /** What allowing it allows. Denying it denies only {@link #bits}. */
    public int impliedBits() {
        return switch (this) {
            case READ, WRITE, DELETE, ALTER -> bits() | DESCRIBE.bits();
            case ALTER_CONFIGS -> bits() | DESCRIBE_CONFIGS.bits();
            default -> bits();
        };
    }
}
