package io.rookery.protocol.acl;

/** Whether an ACL allows or denies. */
public enum Permission implements Coded {
    DENY(2),
    ALLOW(3);

    private final byte code;

    Permission(int code) {
        this.code = (byte) code;
    }

    @Override
    public byte code() {
        return code;
    }
}
