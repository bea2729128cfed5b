package io.rookery.network.sasl;

/** A refused login. Its message holds no secret, and is for the operator: the client learns less. */
public final class LoginFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String user;

    public LoginFailure(String user, String reason) {
        super(reason, null, false, false);
        this.user = user;
    }

    public LoginFailure(String reason) {
        this("", reason);
    }

    /** The name that was claimed, or "" if it never came to that. */
    public String user() {
        return user;
    }
}
