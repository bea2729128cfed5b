package io.rookery.protocol.acl;

/** How an ACL's name is compared with a resource's. */
public enum PatternType implements Coded {
    LITERAL(3),
    PREFIXED(4);

    private final byte code;

    PatternType(int code) {
        this.code = (byte) code;
    }

    @Override
    public byte code() {
        return code;
    }
}
